# Google's Gemini CLI
read: [.gemini/*.md, .gemini/commands, .gemini/extensions, .gemini/hooks, .gemini/policies, .gemini/skills]

write: [.gemini/tmp/]

settings:
  - {path: .gemini/oauth_creds.json, harmless: [access_token, refresh_token, id_token, expiry_date, scope, token_type]}
  - {path: .gemini/google_accounts.json, harmless: [active, old]}
  - {path: .gemini/projects.json, harmless: "projects.{project}"}
  - {path: .gemini/trustedFolders.json, harmless: "{project}"}
  - {path: .gemini/settings.json, harmless: [model, ui.theme, security.auth.selectedType]}

quiet:
  - {host: play.googleapis.com, path: /log}
  - {host: cloudcode-pa.googleapis.com, path: "/v1internal:recordCodeAssistMetrics"}
