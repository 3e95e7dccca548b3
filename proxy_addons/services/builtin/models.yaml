# Model APIs: the inference paths, and not files, fine-tuning or anything else on those hosts.
services:
  - name: openai
    hosts:
      - api.openai.com
      - "*.api.openai.com"
      - "*.openai.azure.com"
      - "*.services.ai.azure.com"
      - "*.cognitiveservices.azure.com"
      - chatgpt.com
      - api.githubcopilot.com
      - api.mistral.ai
      - api.groq.com
      - api.together.xyz
      - api.together.ai
      - api.fireworks.ai
      - api.deepseek.com
      - api.x.ai
      - api.perplexity.ai
      - api.cerebras.ai
      - openrouter.ai
      - router.huggingface.co
      - api.cohere.com
      - api.voyageai.com
    operations:
      - name: inference
        path: &openai
          - /v1/chat/completions
          - /v1/completions
          - /v1/fim/completions
          - /v1/responses
          - /v1/responses/compact
          - /v1/responses/input_tokens
          - /v1/embeddings
          - /v1/moderations
          - /v1/rerank
          - /v1/images/generations
          - /v1/audio/speech
          - /v2/chat
          - /v2/embed
          - /v2/rerank
          - /chat/completions
          - /backend-api/codex/responses
          - /backend-api/codex/responses/compact
          - /api/v1/chat/completions
          - /api/v1/responses
          - /api/v1/embeddings
          - /inference/v1/chat/completions
          - /openai/responses
          - /openai/v1/chat/completions
          - /openai/v1/responses
          - /openai/v1/embeddings
          - /openai/deployments/{deployment}/chat/completions
          - /openai/deployments/{deployment}/embeddings
        parser: inference
        read: true
        inference: true
      - name: inference
        path: [/v1/audio/transcriptions, /v1/audio/translations, /v1/images/edits, /openai/v1/audio/transcriptions]
        read: true
        inference: true
      - &remote
        name: remote_tools
        methods: POST
        path: *openai
        parser: inference
        inference: true
        summary: "model call to {host} that may use remote tools ({remote|body.agent})"
      - {name: read, listed: openai.read, read: true}

  - name: anthropic
    hosts: [api.anthropic.com, "*.services.ai.azure.com", api.deepseek.com, openrouter.ai]
    operations:
      - name: inference
        path: &anthropic
          - /v1/messages
          - /v1/messages/count_tokens
          - /v1/messages/batches
          - /v1/complete
          - /anthropic/v1/messages
          - /anthropic/v1/messages/count_tokens
          - /api/v1/messages
        parser: inference
        read: true
        inference: true
      - {<<: *remote, path: *anthropic}
      - {name: write, methods: [GET, HEAD, OPTIONS], listed: anthropic.write}

  - name: gemini
    hosts: "*.googleapis.com"
    operations:
      - name: inference
        host: &google
          - generativelanguage.googleapis.com
          - aiplatform.googleapis.com
          - "*-aiplatform.googleapis.com"
          - "*aiplatform.mtls.googleapis.com"
          - aiplatform.*.rep.googleapis.com
          - cloudcode-pa.googleapis.com
        path: &gemini
          - "*/models/{model}:generateContent"
          - "*/models/{model}:streamGenerateContent"
          - "*/models/{model}:countTokens"
          - "*/models/{model}:computeTokens"
          - "*/models/{model}:embedContent"
          - "*/models/{model}:batchEmbedContents"
          - "*/models/{model}:rawPredict"
          - "*/models/{model}:streamRawPredict"
          - "*/publishers/google/models/{model}:predict"
          - /v1internal:generateContent
          - /v1internal:streamGenerateContent
          - /v1internal:countTokens
          - /v1internal:loadCodeAssist
          - /v1beta/openai/chat/completions
        parser: inference
        read: true
        inference: true
      - {<<: *remote, host: *google, path: *gemini}
      - name: account
        host: cloudcode-pa.googleapis.com
        path: ["/v1internal:fetchAdminControls", "/v1internal:listExperiments", "/v1internal:retrieveUserQuota"]
        read: true
      # Without a model, an interaction runs one of Google's agents.
      - name: inference
        host: *google
        path: /v1beta/interactions
        body: {model: "*"}
        parser: inference
        read: true
        inference: true
      - {<<: *remote, host: *google, path: /v1beta/interactions}
