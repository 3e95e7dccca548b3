# A deploy is many requests with ids that the server issues, so approval lets the agent's retry through.
# The request that was shown must come again unchanged. `opens` tells the approver what may follow it unseen.
services:
  - name: vercel
    hosts: api.vercel.com
    operations:
      - name: deploy_hook
        methods: &any [GET, HEAD, OPTIONS, POST]
        path: /v1/integrations/deploy/*
        summary: run a Vercel deploy hook
      - name: deploy
        methods: POST
        path: "/{version}/deployments"
        summary: "deploy {body.project|body.name} to Vercel {body.target|}"
        target: >-
          Vercel {query.teamId|}/{query.slug|} project {body.project|}/{body.name|}
          {body.target|}/{body.customEnvironmentSlugOrId|}
        opens: uploads of files to this Vercel team, which serves a file only if a deployment lists its hash
        scope: &files "Vercel {query.teamId|}/{query.slug|} files"
        replayable: false
      - &step
        name: deploy
        methods: POST
        path: [/v2/files, /v2/now/files]
        summary: upload files to Vercel for a deployment
        target: *files
        opens: more files for this Vercel team. The deployment itself needs an approval of its own
        replayable: false
        step: true
      - {name: write}

  - name: netlify
    hosts: api.netlify.com
    operations:
      - {name: deploy_hook, methods: POST, path: /build_hooks/*, summary: run a Netlify build hook}
      - &site
        <<: *step
        path: /api/v1/sites/{site}/deploys
        summary: "deploy {site} to Netlify"
        target: "Netlify {site}"
        opens: >-
          any list of files for this site's unfinished deploys, and the files that an unfinished deploy lists
        scope: ["Netlify {site} file lists", Netlify files]
        step: false
      - <<: *site
        methods: PUT
        path: /api/v1/sites/{site}/deploys/{deploy}
        target: "Netlify {site} file lists"
        step: true
      - <<: *step
        methods: PUT
        path: ["/api/v1/deploys/{deploy}/files/*", "/api/v1/deploys/{deploy}/functions/*"]
        summary: "upload files to the Netlify deploy {deploy}"
        target: Netlify files
        opens: the files that any unfinished Netlify deploy lists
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
      # With assets, a Worker's code carries a token that Cloudflare issues, so it can't be seen in advance.
      - &worker
        <<: *step
        path: /client/v4/accounts/{account}/workers/scripts/{script}/assets-upload-session
        summary: "deploy the Cloudflare Worker {script}"
        target: "Cloudflare {account} Worker {script}"
        opens: the assets listed here, any code for this Worker, and its release, routes and schedules
        scope:
          - &assets "Cloudflare {account} Worker assets by hash"
          - &code "Cloudflare {account} Worker {script} code"
          - &release "Cloudflare {account} Worker {script} release"
        step: false
      - <<: *worker
        methods: [POST, PUT]
        path:
          - /client/v4/accounts/{account}/workers/scripts/{script}
          - /client/v4/accounts/{account}/workers/scripts/{script}/content
          - /client/v4/accounts/{account}/workers/scripts/{script}/versions
        target: *code
        opens: the release of this Worker's uploaded versions, and its routes and schedules, but no other code
        scope: *release
        step: true
      - <<: *step
        methods: [POST, PUT, PATCH]
        path:
          - /client/v4/accounts/{account}/workers/scripts/{script}/deployments
          - /client/v4/accounts/{account}/workers/scripts/{script}/domains/*
          - /client/v4/accounts/{account}/workers/scripts/{script}/routes
          - /client/v4/accounts/{account}/workers/scripts/{script}/schedules
          - /client/v4/accounts/{account}/workers/scripts/{script}/script-settings
          - /client/v4/accounts/{account}/workers/scripts/{script}/subdomain
        summary: "release the Cloudflare Worker {script}"
        target: *release
        opens: the release of this Worker's uploaded versions, and its routes and schedules, but no new code
      - <<: *step
        path: /client/v4/accounts/{account}/workers/assets/upload
        summary: upload assets for a Cloudflare Worker
        target: *assets
        opens: more assets that a begun upload lists. The Worker itself needs an approval of its own
      - <<: *step
        path: /client/v4/pages/assets/*
        summary: upload assets to Cloudflare Pages
        target: Cloudflare Pages assets
        opens: more assets for any Pages project. The deployment itself needs an approval of its own
      - name: deploy
        methods: POST
        path: /client/v4/accounts/{account}/pages/projects/{project}/deployments
        summary: "deploy {project} to Cloudflare Pages {body.branch|}"
        target: "Cloudflare {account} Pages {project} {body.branch|}"
      - {name: write}

  - name: firebase
    hosts: [firebasehosting.googleapis.com, upload-firebasehosting.googleapis.com]
    operations:
      - &hosting
        <<: *step
        methods: [POST, PATCH]
        path: "*/sites/{site}/versions*"
        summary: "deploy {site} to Firebase Hosting"
        target: "Firebase Hosting {site}"
        opens: any files for this site, and one release of it to any channel
      - <<: *hosting
        path: ["*/sites/{site}/releases", "*/sites/{site}/channels/{channel}/releases"]
        opens: null
        step: false
        closes: true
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
        target: "{origin}{path} {graphql} {objects|}"
      - name: write
        methods: POST
        path: /v1/apps/{app}/machines/{machine}/exec
        summary: "run a command on {app} at Fly"
        target: "{origin}{path} {digest}"
      - <<: *step
        path: /v1/apps/{app}/machines*
        summary: "deploy {app} to Fly"
        target: "Fly {app}"
        opens: creating, changing, starting and stopping any of this app's machines, with any image
      - {name: write}

  - name: heroku
    hosts: api.heroku.com
    operations:
      - &heroku
        <<: *step
        path: ["/apps/{app}/sources", "/apps/{app}/slugs"]
        summary: "deploy {app} to Heroku"
        target: "Heroku {app}"
        opens: one build or release of this app, from any source
        step: false
      - {<<: *heroku, path: ["/apps/{app}/builds", "/apps/{app}/releases"], opens: null, closes: true}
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
        target: "{origin}{path} {query.serviceId|}"
      - {name: write}

  - name: render
    hosts: api.render.com
    operations:
      - {name: deploy_hook, methods: *any, path: "/deploy/{service}", summary: "deploy {service} to Render"}
      - {name: deploy, methods: POST, path: "/v1/services/{service}/deploys", summary: "deploy {service} to Render"}
      - {name: write}
