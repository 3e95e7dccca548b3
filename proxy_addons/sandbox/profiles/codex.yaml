# OpenAI's Codex
home: {folder: .codex, variable: CODEX_HOME}

read: [.codex/*.md, .codex/hooks.json, .codex/prompts, .codex/rules, .codex/skills/*, .agents/skills]

write: [.codex/sessions/, .codex/archived_sessions/, .codex/history.jsonl, .codex/session_index.jsonl]

settings:
  - {path: .codex/auth.json, harmless: [auth_mode, OPENAI_API_KEY, tokens, last_refresh]}
  - path: .codex/config.toml
    harmless: [model, model_reasoning_effort, notice, "projects.{project}.trust_level"]

quiet:
  - {host: ab.chatgpt.com, path: /otlp/*}
  - {host: chatgpt.com, path: [/backend-api/codex/analytics-events/*, /backend-api/wham/statsig/*]}
