# Source control.
services:
  - name: git
    # On a host that is not named here, these are reads only once the repository has answered as git does.
    hosts: ["*", github.com, gist.github.com, gitlab.com, bitbucket.org, codeberg.org, dev.azure.com, huggingface.co]
    operations:
      - {name: fetch, path: "*/git-upload-pack", parser: git-fetch, read: true}
      # Before a large push, git posts four bytes to learn whether it needs credentials.
      - {name: probe, path: "*/git-receive-pack", parser: git-push, read: true}
      - name: push
        methods: POST
        path: ["/{repo*}.git/git-receive-pack", "/{repo*}/git-receive-pack", /git-receive-pack]
        parser: git-push
        summary: "{deeds} on {repo|host}"
        replaces: "{origin}/{repo|} {refs}"
        target: "{origin}/{repo|} {changes}"
      - name: lfs_download
        path: ["*/info/lfs/objects/batch", "*/info/lfs/locks/verify"]
        parser: git-lfs
        read: true
      - name: lfs_upload
        methods: POST
        path: "/{repo*}/info/lfs/objects/batch"
        parser: git-lfs
        summary: "upload LFS objects to {repo}"
        replayable: false

  - name: github
    hosts: [api.github.com, uploads.github.com, "*.ghe.com"]
    base_paths: [/api/v3, /api/uploads, /api]   # GitHub Enterprise Server's
    operations:
      - {name: query, methods: [GET, POST], path: /graphql, parser: graphql, read: true}
      - name: mutation
        methods: [GET, POST]
        path: /graphql
        parser: graphql
        lookup: github-ids
        summary: "GitHub mutation {graphql} {named|}"
        target: "{origin}{path} {graphql} {objects|}"
      - {name: render_markdown, path: [/markdown, /markdown/raw], read: true}
      - {name: read, listed: github.read, read: true}
      - {name: token, path: [/login/oauth/access_token, /login/device/code], parser: oauth, read: true}
      - &secret
        name: read_secret
        methods: [GET, HEAD, OPTIONS, POST]
        listed: github.secret
        risk: {write: false, secret: true}
        summary: "read a secret: {host}{path}"
        target: "{origin}{path} {digest}"
        replayable: false
      - name: open_issue
        methods: POST
        path: /repos/{owner}/{repo}/issues
        summary: "open the issue '{body.title}' on {owner}/{repo}"
      - name: comment
        methods: POST
        path: /repos/{owner}/{repo}/issues/{number}/comments
        summary: "comment on {owner}/{repo}#{number}"
      - name: open_pr
        methods: POST
        path: /repos/{owner}/{repo}/pulls
        summary: "open the pull request '{body.title}' on {owner}/{repo}"
      - name: merge_pr
        methods: PUT
        path: /repos/{owner}/{repo}/pulls/{number}/merge
        summary: "merge {owner}/{repo}#{number}"
      - name: release
        methods: POST
        path: /repos/{owner}/{repo}/releases
        summary: "release {body.tag_name} of {owner}/{repo}"
      - {name: delete_repo, methods: DELETE, path: "/repos/{owner}/{repo}", summary: "delete {owner}/{repo}"}
      - name: write
        methods: POST
        path: ["/repos/{owner}/{repo}/actions/{kind}/{id}/rerun", "/repos/{owner}/{repo}/actions/runs/{id}/rerun-failed-jobs"]
        lookup: github-run
        summary: "rerun {named|id} on {owner}/{repo}"
      - {name: write}

  - name: gitlab
    hosts: gitlab.com
    operations:
      - {name: query, methods: [GET, POST], path: /api/graphql, parser: graphql, read: true}
      - name: mutation
        methods: [GET, POST]
        path: /api/graphql
        parser: graphql
        summary: "GitLab mutation {graphql}"
        target: "{origin}{path} {graphql} {objects|}"
      - {name: token, path: [/oauth/token, /oauth/authorize_device], parser: oauth, read: true}
      # A project's name has an escaped slash, so a file's path must not be taken for the end of one.
      - {name: write, path: "/api/v4/projects/{project*}/repository/*"}
      - {name: read, path: [/api/v4/markdown, "/api/v4/projects/{project*}/ci/lint"], read: true}
      - <<: *secret
        listed: null
        methods: [GET, HEAD, OPTIONS]
        path:
          - /api/v4/{kind}/{name}/variables*
          - /api/v4/projects/{project}/pipelines/{pipeline}/variables*
          - /api/v4/projects/{project}/secure_files/{file}/download*
          - /api/v4/projects/{project}/terraform/state/*
          - /api/v4/projects/{project}/triggers*
      - name: comment
        methods: POST
        path: ["/api/v4/projects/{project*}/issues/{number}/notes", "/api/v4/projects/{project*}/merge_requests/{number}/notes"]
        summary: "comment on number {number} of {project}"
      - name: open_issue
        methods: POST
        path: /api/v4/projects/{project*}/issues
        summary: "open the issue '{body.title|query.title}' on {project}"
      - name: open_mr
        methods: POST
        path: /api/v4/projects/{project*}/merge_requests
        summary: "open the merge request '{body.title|query.title}' on {project}"
      - name: merge_mr
        methods: PUT
        path: /api/v4/projects/{project*}/merge_requests/{number}/merge
        summary: "merge {project}!{number}"
      - {name: write, path: /api/*}
