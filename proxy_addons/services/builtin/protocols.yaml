# Reads that POST. To add a host: `services: [{name: graphql, hosts: api.example.com}]`.
services:
  - name: graphql
    hosts: api.linear.app
    operations:
      # Paths are exact: under a wildcard, a REST write to a file named "graphql" would be a read.
      - name: query
        methods: [GET, POST]
        path: &graphql [/graphql, /graphql/, /api/graphql, /v1/graphql]
        parser: graphql
        read: true
      - name: mutation
        methods: [GET, POST]
        path: *graphql
        parser: graphql
        summary: "mutation {graphql} on {host}"
        target: "{origin}{path} {graphql} {objects|}"

  - name: mcp
    hosts: [api.githubcopilot.com, chatgpt.com, mcp.deepwiki.com, mcp.context7.com, mcp.linear.app, mcp.notion.com]
    operations:
      - name: read
        methods: [POST, DELETE]
        path: &mcp [/mcp, /mcp/, /mcp/readonly, /mcp/x/*, /api/mcp, /v1/mcp, /backend-api/ps/mcp]
        parser: mcp
        read: true
      - name: call
        methods: POST
        path: *mcp
        parser: mcp
        summary: "call the MCP tool {mcp_tool} on {host}"
        target: "{origin}{path} {mcp_tool} {objects|}"

  - name: search
    hosts:
      - api.tavily.com
      - api.exa.ai
      - google.serper.dev
      - api.perplexity.ai
      - api.firecrawl.dev
      - s.jina.ai
      - html.duckduckgo.com
      - lite.duckduckgo.com
      - api.osv.dev
      - "*.algolia.net"
    operations:
      - {name: query, path: /search, read: true}
      - {name: query, host: api.exa.ai, path: /findSimilar, read: true}
      - {name: query, host: google.serper.dev, path: [/news, /images, /scholar], read: true}
      - {name: query, host: api.firecrawl.dev, path: [/v1/search, /v2/search], read: true}
      - {name: query, host: s.jina.ai, path: /, read: true}
      - {name: query, host: "*.duckduckgo.com", path: [/html, /html/, /lite, /lite/], read: true}
      - {name: query, host: api.osv.dev, path: [/v1/query, /v1/querybatch], read: true}
      - name: query
        host: "*.algolia.net"
        path: ["/1/indexes/{index}/query", "/1/indexes/{index}/queries"]
        read: true

  - name: oauth
    hosts:
      - oauth2.googleapis.com
      - sts.googleapis.com
      - login.microsoftonline.com
      - github.com
      - auth.openai.com
      - mtls.auth.openai.com
      - api.anthropic.com
      - console.anthropic.com
      - platform.claude.com
      - accounts.google.com
      - "*.signin.aws.amazon.com"
    operations:
      - name: token
        path:
          - /token
          - /v1/token
          - /o/oauth2/token
          - /oauth/token
          - /v1/oauth/token
          - /{tenant}/oauth2/token
          - /{tenant}/oauth2/v2.0/token
          - /login/oauth/access_token
          - /login/device/code
        parser: oauth
        read: true
      - {name: token, host: oauth2.googleapis.com, path: /tokeninfo, parser: oauth, read: true}
