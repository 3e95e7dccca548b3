# Claude Code
home: {folder: .claude, variable: CLAUDE_CONFIG_DIR, beside: .claude.json}

read:
  - .claude/*.md
  - .claude/*.sh
  - .claude/keybindings.json
  - .claude/agents
  - .claude/commands
  - .claude/hooks
  - .claude/output-styles
  - .claude/plugins
  - .claude/rules
  - .claude/scripts
  - .claude/skills
  - .claude/local
  - .local/share/claude

write:
  - .claude/projects/
  - .claude/file-history/
  - .claude/plans/
  - .claude/tasks/
  - .claude/todos/
  - .claude/history.jsonl

settings:
  - {path: .claude/.credentials.json, harmless: claudeAiOauth, withheld: mcpOAuth}
  - {path: .claude/settings.json, harmless: [model, effortLevel, alwaysThinkingEnabled, outputStyle, theme]}
  - path: .claude.json
    harmless:
      - oauthAccount
      - primaryApiKey
      - customApiKeyResponses
      - userID
      - hasCompletedOnboarding
      - lastOnboardingVersion
      - lastReleaseNotesSeen
      - numStartups
      - tipsHistory
      - theme
      - editorMode
      - projects.*.lastSessionId
      - projects.{project}.hasTrustDialogAccepted
      - projects.{project}.hasCompletedProjectOnboarding

variables:
  DISABLE_AUTOUPDATER: "1"      # its installation is read-only

quiet:
  - {host: api.anthropic.com, path: [/api/event_logging/*, /api/eval/*, /api/artifacts/mcp, /api/claude_code/metrics]}
  - {host: api.anthropic.com, path: /api/oauth/account/settings}    # notes which notices it has shown
  - {host: [statsig.anthropic.com, "*.datadoghq.com"], path: [/v1/*, /api/v2/logs]}
