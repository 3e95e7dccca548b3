# A deploy is many requests with ids that the server issues, so approval lets the agent's retry through.
services:
  - name: vercel
    hosts: api.vercel.com
    operations:
      - name: deploy_hook
        methods: &any [GET, HEAD, OPTIONS, POST]
        path: /v1/integrations/deploy/*
        summary: run a Vercel deploy hook
      - &deploy
        name: deploy
        methods: POST
        path: [/v2/files, /v2/now/files, "/{version}/deployments"]
        summary: "deploy to {host}"
        target: "{origin}"
        replayable: false
        step: true
      - {name: write}

  - name: netlify
    hosts: api.netlify.com
    operations:
      - {name: deploy_hook, methods: POST, path: /build_hooks/*, summary: run a Netlify build hook}
      - <<: *deploy
        methods: [POST, PUT]
        path:
          - /api/v1/sites/{site}/deploys
          - /api/v1/sites/{site}/deploys/{deploy}
          - /api/v1/deploys/{deploy}/files/*
          - /api/v1/deploys/{deploy}/functions/*
      - {name: write}

  - name: cloudflare
    hosts: api.cloudflare.com
    operations:
      - {name: query, methods: [GET, POST], path: /client/v4/graphql, parser: graphql, read: true}
      - {name: read, listed: cloudflare.read, read: true}
      - name: read_secret
        methods: [GET, HEAD, OPTIONS]
        listed: cloudflare.secret
        risk: {write: false, secret: true}
        summary: "read a secret: {host}{path}"
        target: "{origin}{path} {digest}"
        replayable: false
      - {name: write, methods: [GET, HEAD, OPTIONS], listed: cloudflare.write}
      - {name: deploy_hook, methods: POST, path: "*/deploy_hooks/*", summary: run a Cloudflare deploy hook}
      - <<: *deploy
        methods: [POST, PUT, PATCH]
        path:
          - /client/v4/accounts/{account}/workers/scripts/*
          - /client/v4/accounts/{account}/workers/assets/upload
          - /client/v4/accounts/{account}/pages/projects/{project}/deployments
          - /client/v4/pages/assets/*
      - {name: write}

  - name: firebase
    hosts: [firebasehosting.googleapis.com, upload-firebasehosting.googleapis.com]
    operations:
      - <<: *deploy
        methods: [POST, PATCH]
        path: ["*/sites/{site}/versions*", "*/sites/{site}/releases", "*/sites/{site}/channels/{channel}/releases"]
        summary: "deploy {site} to Firebase Hosting"
        target: "Firebase Hosting {site}"
      - {name: write}

  - name: fly
    hosts: [api.machines.dev, api.fly.io]
    operations:
      - {name: query, methods: [GET, POST], path: /graphql, parser: graphql, read: true}
      - &mutation
        name: mutation
        methods: [GET, POST]
        path: /graphql
        parser: graphql
        summary: "mutation {graphql} on {host}"
        target: "{origin}{path} {graphql}"
      - <<: *deploy
        path: /v1/apps/{app}/machines*
        summary: "deploy {app} to Fly"
        target: "Fly {app}"
      - {name: write}

  - name: heroku
    hosts: api.heroku.com
    operations:
      - <<: *deploy
        path: ["/apps/{app}/sources", "/apps/{app}/builds", "/apps/{app}/slugs", "/apps/{app}/releases"]
        summary: "deploy {app} to Heroku"
        target: "Heroku {app}"
      - {name: write}

  - name: railway
    hosts: [backboard.railway.com, backboard.railway.app]
    operations:
      - {name: query, methods: [GET, POST], path: /graphql/v2, parser: graphql, read: true}
      - {<<: *mutation, path: /graphql/v2}
      - name: deploy
        methods: POST
        path: /project/{project}/environment/{environment}/up
        summary: "deploy {project} to Railway"
        replayable: false
      - {name: write}

  - name: render
    hosts: api.render.com
    operations:
      - {name: deploy_hook, methods: *any, path: "/deploy/{service}", summary: "deploy {service} to Render"}
      - {name: deploy, methods: POST, path: "/v1/services/{service}/deploys", summary: "deploy {service} to Render"}
      - {name: write}
