# Package registries. Downloads are plain reads and need no entry.
services:
  - name: npm
    hosts: [registry.npmjs.org, registry.yarnpkg.com, npm.pkg.github.com]
    operations:
      - name: audit
        path: [/-/npm/v1/security/advisories/bulk, /-/npm/v1/security/audits, /-/npm/v1/security/audits/quick]
        read: true
      - {name: write, path: ["/-/*", "*/-rev/*"]}
      - name: publish
        methods: PUT
        path: "/{package*}"
        summary: "publish {body.name|package} {body.dist-tags.latest|} to {host}"
      - {name: write}

  - name: pypi
    hosts: [upload.pypi.org, test.pypi.org]
    operations:
      - name: publish
        methods: POST
        path: [/legacy/, /]
        summary: "publish {body.name} {body.version} to {host}"
        target: "{origin} {body.name}"

  - name: crates
    hosts: crates.io
    operations:
      - {name: publish, methods: PUT, path: /api/v1/crates/new, summary: "publish a crate to {host}"}
      - {name: write, path: /api/*}

  - name: rubygems
    hosts: rubygems.org
    operations:
      - {name: publish, methods: POST, path: /api/v1/gems, summary: "publish a gem to {host}"}
      - {name: write, path: /api/*}

  - name: packagist
    hosts: packagist.org
    operations:
      - {name: audit, path: /api/security-advisories/, read: true}
      - {name: write, path: /api/*}

  - name: containers
    hosts:
      - auth.docker.io
      - registry-1.docker.io
      - ghcr.io
      - quay.io
      - gcr.io
      - "*.gcr.io"
      - "*.pkg.dev"
      - "*.azurecr.io"
      - public.ecr.aws
      - registry.gitlab.com
    operations:
      # With credentials, containerd asks for a pull's token by POST.
      - name: token
        path: [/token, /token/, /v2/token, /v2/auth, /oauth2/token, /oauth2/exchange]
        parser: oauth
        read: true
      - name: push
        methods: PUT
        path: "/v2/{image*}/manifests/{reference}"
        query: {tag: "*"}
        summary: "push the image {host}/{image}:{query.tag}"
        target: "{origin}/{image}:{reference} {query.tag}"
        replayable: false
      # Layers, and manifests that are named by their digest, change nothing that anyone pulls by name.
      - &layers
        name: push
        methods: PUT
        path: "/v2/{image*}/manifests/sha256:{hash}"
        summary: "upload layers of the image {host}/{image}"
        target: &untagged "{origin}/{image} untagged"
        opens: more layers and untagged manifests of this image. A tag needs an approval of its own
        replayable: false
        step: true
      - name: push
        methods: PUT
        path: "/v2/{image*}/manifests/{tag}"
        summary: "push the image {host}/{image}:{tag}"
        target: "{origin}/{image}:{tag}"
        opens: layers and untagged manifests of this image, but no other tag
        scope: *untagged
        replayable: false
      - {<<: *layers, methods: [POST, PUT, PATCH], path: ["/v2/{image*}/blobs/uploads*", "/v2/{image*}/blobs/upload/{id}"]}
      - {name: write, path: /v2/*}

  - name: huggingface
    hosts: huggingface.co
    operations:
      - name: read
        path: ["/api/{kind}/{owner}/{repo}/paths-info/{revision*}", /api/validate-yaml]
        read: true
      - {name: write, path: /api/*}
