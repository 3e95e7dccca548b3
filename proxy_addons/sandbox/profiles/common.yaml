# What every command gets, beside its own profile. Paths start at the home folder.

read:
  - .cargo/bin
  - .rustup
  - .local/share/uv/python
  - .local/share/uv/tools
  - .local/share/pipx
  - .local/pipx
  - .local/lib
  - .pyenv
  - .nvm
  - .volta
  - .local/share/fnm
  - .local/share/mise/installs
  - .local/share/mise/shims
  - .config/mise/config.toml
  - .asdf
  - .tool-versions
  - .rbenv
  - .sdkman
  - .m2/toolchains.xml
  - go/bin
  - sdk
  - .cache/ms-playwright
  - .config/git/ignore
  - .config/git/attributes
read_variables: [RUSTUP_HOME, NVM_DIR, PYENV_ROOT, GOROOT, JAVA_HOME, UV_PYTHON_INSTALL_DIR, UV_TOOL_DIR]

caches:
  - .cache
  - .npm
  - .cargo/registry
  - .cargo/git
  - go/pkg
  - .m2/repository
  - .m2/wrapper
  - .gradle
  - .local/share/pnpm/store
  - .yarn/berry
  - .bun/install/cache

settings:
  - {path: .cargo/config.toml, withheld: [registry.token, registries.*.token]}

# These name folders of the user's own. Without them, each tool falls back on a folder of the sandbox.
unset:
  [CARGO_HOME, GOPATH, GOBIN, GOMODCACHE, GOCACHE, GRADLE_USER_HOME, PIP_CACHE_DIR, UV_CACHE_DIR, npm_config_cache]
variables:
  UV_LINK_MODE: copy            # the cache is on another mount than the project
  GH_NO_UPDATE_NOTIFIER: "1"

keys:
  - {variables: [GH_TOKEN, GITHUB_TOKEN], hosts: &github [github.com, api.github.com, uploads.github.com,
       raw.githubusercontent.com, npm.pkg.github.com, maven.pkg.github.com],
     login: [gh, auth, token, --hostname, github.com], git: github.com}
  - {variables: GITHUB_PERSONAL_ACCESS_TOKEN, hosts: *github}
  - {variables: [GITLAB_TOKEN, GLAB_TOKEN], hosts: gitlab.com, host_from: GITLAB_HOST, git: gitlab.com}
  - {variables: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, CLAUDE_CODE_OAUTH_TOKEN], hosts: api.anthropic.com,
     host_from: ANTHROPIC_BASE_URL}
  - {variables: [OPENAI_API_KEY, CODEX_API_KEY], hosts: [api.openai.com, chatgpt.com], host_from: OPENAI_BASE_URL}
  - {variables: [GEMINI_API_KEY, GOOGLE_API_KEY], query: key, host_from: GOOGLE_GEMINI_BASE_URL,
     hosts: [generativelanguage.googleapis.com, aiplatform.googleapis.com]}
  - {variables: OPENROUTER_API_KEY, hosts: openrouter.ai}
  - {variables: MISTRAL_API_KEY, hosts: api.mistral.ai}
  - {variables: GROQ_API_KEY, hosts: api.groq.com}
  - {variables: DEEPSEEK_API_KEY, hosts: api.deepseek.com}
  - {variables: XAI_API_KEY, hosts: api.x.ai}
  - {variables: [HF_TOKEN, HUGGING_FACE_HUB_TOKEN], hosts: [huggingface.co, router.huggingface.co]}
  - {variables: [NPM_TOKEN, NODE_AUTH_TOKEN], hosts: registry.npmjs.org}
  - {variables: [UV_PUBLISH_TOKEN, PYPI_TOKEN], hosts: upload.pypi.org}
  - {variables: CARGO_REGISTRY_TOKEN, hosts: crates.io}
  - {variables: [STRIPE_API_KEY, STRIPE_SECRET_KEY], hosts: [api.stripe.com, files.stripe.com]}
  - {variables: SLACK_BOT_TOKEN, hosts: slack.com}
  - {variables: LINEAR_API_KEY, hosts: api.linear.app}
  - {variables: SENTRY_AUTH_TOKEN, hosts: [sentry.io, us.sentry.io, de.sentry.io]}
  - {variables: VERCEL_TOKEN, hosts: api.vercel.com}
  - {variables: NETLIFY_AUTH_TOKEN, hosts: api.netlify.com}
  - {variables: CLOUDFLARE_API_TOKEN, hosts: api.cloudflare.com}

quiet:
  - {host: [cafe.github.com, central.github.com]}

# Files in a project from which an agent or an editor starts programs. Only the listed keys may change.
project_settings:
  - {path: .claude/settings.json, harmless: &claude [$schema, permissions, model, outputStyle, attribution]}
  - {path: .claude/settings.local.json, harmless: *claude}
  - {path: .claude/hooks/*}
  - {path: .mcp.json}
  - {path: .codex/config.toml, harmless: [model, model_reasoning_effort]}
  - {path: .codex/hooks.json}
  - {path: .gemini/settings.json, harmless: [model, ui]}
  - {path: .gemini/.env}
  - {path: .cursor/mcp.json}
  - {path: .cursor/hooks.json}
  - {path: .vscode/mcp.json}
