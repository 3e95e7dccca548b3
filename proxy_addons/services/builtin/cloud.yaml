# Cloud APIs and storage. Their requests are signed, so approval lets the agent's retry through.
services:
  - name: google
    hosts: ["*.googleapis.com", "*.clients6.google.com"]
    operations:
      - {name: read, listed: google.read, read: true}
      - &secret
        name: read_secret
        methods: [GET, HEAD, OPTIONS, POST]
        listed: google.secret
        risk: {write: false, secret: true}
        summary: "read a secret: {host}{path}"
        target: "{origin}{path} {digest}"
        replayable: false
      - {name: write, methods: [GET, HEAD, OPTIONS], listed: google.write}

  # Name a cluster with `services: [{name: kubernetes, hosts: k8s.example.com}]`.
  - name: kubernetes
    hosts: ["*.eks.amazonaws.com", "*.azmk8s.io", "*.gke.goog", "*.k8s.ondigitalocean.com", kubernetes.default.svc]
    operations:
      - <<: *secret
        any_host: true
        listed: null
        methods: [GET, HEAD, OPTIONS]
        path: ["/api/v1/namespaces/{namespace}/secrets*", /api/v1/secrets, /api/v1/watch/*secrets*]
      - name: review
        path: ["/apis/authorization.k8s.io/v1/{review}", /apis/authentication.k8s.io/v1/selfsubjectreviews]
        read: true
      - name: connect
        methods: [GET, HEAD, OPTIONS, POST, PUT, PATCH, DELETE]
        path:
          - /api/v1/namespaces/{namespace}/pods/{name}/exec
          - /api/v1/namespaces/{namespace}/pods/{name}/attach
          - /api/v1/namespaces/{namespace}/pods/{name}/portforward
          - /api/v1/namespaces/{namespace}/{kind}/{name}/proxy*
          - /api/v1/nodes/{name}/proxy*
        summary: "reach into {name} on {host}: {path} {query.command|}"
        target: "{method} {origin}{path} {digest}"
      - {name: write, path: [/api/*, /apis/*]}

  - name: s3
    hosts: &aws ["*.amazonaws.com", "*.amazonaws.com.cn", "*.api.aws", "*.api.amazonwebservices.com.cn"]
    operations:
      - &upload
        name: upload
        host: &s3 [s3.*, s3-*, "*.s3.*", "*.s3-*"]
        methods: [PUT, DELETE]
        query: {uploadId: "*"}
        parser: s3
        facts: {change: upload}
        summary: "upload to s3://{object}"
        target: "{host} s3://{object}"
        replayable: false
        step: true
      - {<<: *upload, methods: POST, query: {uploads: "*"}}
      - {<<: *upload, methods: POST, step: false, closes: true}
      - {<<: *upload, methods: PUT, query: {}, step: false}
      - &copy {<<: *upload, name: copy, methods: PUT, facts: {change: copy}, summary: "copy to s3://{object}"}
      - {<<: *copy, query: {}, step: false}
      - name: write
        host: *s3
        parser: s3
        summary: "{method} s3://{object}"
        target: "{method} {host} s3://{object}"
        replayable: false

  - name: ses
    hosts: *aws
    operations:
      - &mail
        name: send
        host: [email.*.amazonaws.com, email.*.api.aws, email-fips.*]
        methods: POST
        path: [/v2/email/outbound-emails, /v2/email/outbound-bulk-emails]
        recipients_from: "body.*Destination.*Addresses"
        summary: "mail to {recipients}"
        target: "{origin} mail"
        replayable: false
      # The query API names the call in a form, or in the URL.
      - &form
        <<: *mail
        methods: [GET, POST]
        path: /
        body: {Action: &sends [SendEmail, SendTemplatedEmail, SendBulkTemplatedEmail]}
        recipients_from: "body.*Destination.*Addresses.member.*"
      - {<<: *form, body: {}, query: {Action: *sends}}
      - &raw {<<: *form, body: {Action: SendRawEmail}, parser: mail, recipients_from: body.Destinations.member.*}
      - {<<: *raw, body: {}, query: {Action: SendRawEmail}}

  - name: aws
    hosts: *aws
    operations:
      - name: inference
        host: [bedrock-runtime.*.amazonaws.com, bedrock-runtime-fips.*.amazonaws.com]
        path:
          - /model/{model*}/invoke
          - /model/{model*}/invoke-with-response-stream
          - /model/{model*}/converse
          - /model/{model*}/converse-stream
          - /model/{model*}/count-tokens
        parser: inference
        read: true
        inference: true
      - name: inference
        host: [bedrock-mantle.*.api.aws, aws-external-anthropic.*.api.aws, bedrock-runtime.*.amazonaws.com]
        path:
          - /v1/messages
          - /v1/messages/count_tokens
          - /anthropic/v1/messages
          - /anthropic/v1/messages/count_tokens
          - /v1/responses
          - /v1/chat/completions
          - /openai/v1/responses
          - /openai/v1/chat/completions
        parser: inference
        read: true
        inference: true
      - {name: read, methods: &any [GET, HEAD, OPTIONS, POST, PUT], listed: aws.read, read: true}
      - name: read_secret
        methods: *any
        listed: aws.secret
        parser: aws
        risk: {write: false, secret: true}
        summary: "read a secret: {action|path} on {host} {body.SecretId|body.SecretIdList|body.Name|body.Names|body.Path|}"
        target: "{origin}{path} {action|} {digest}"
        replayable: false
      - name: write
        methods: [GET, HEAD, OPTIONS, POST, PUT, PATCH, DELETE]
        parser: aws
        summary: "{action|method} on {host}{path}"
        target: "{method} {origin}{path} {action|} {objects|}"
        replayable: false

  - name: gcs
    hosts: [storage.googleapis.com, "*.storage.googleapis.com"]
    operations:
      - name: upload
        methods: [POST, PUT]
        path: &gcs ["/upload/storage/v1/b/{bucket}/o", "/resumable/upload/storage/v1/b/{bucket}/o"]
        query: {uploadType: resumable, upload_id: "*"}
        summary: "continue an upload to gs://{bucket}"
        target: &sessions "uploads begun in gs://{bucket}"
        opens: the content of any upload that has been begun in this bucket
        replayable: false
        step: true
      - &object
        name: upload
        methods: [POST, PUT]
        path: *gcs
        query: {uploadType: resumable}
        parser: gcs
        summary: "upload to gs://{bucket}/{object} {access|}"
        target: "gs://{bucket}/{object} {access|}"
        opens: this object's content, and that of any other upload that has been begun in this bucket
        scope: *sessions
        replayable: false
      - {<<: *object, query: {}, opens: null}
      - {name: write, replayable: false}

  - name: azure
    hosts: "*.blob.core.windows.net"
    operations:
      - &blob
        name: upload
        methods: PUT
        query: {comp: block}
        summary: "upload to {host}{path}"
        target: "{origin}{path}"
        replayable: false
        step: true
      - {<<: *blob, query: {comp: blocklist}, step: false, closes: true}
      - {name: write, query: {comp: "*"}, target: "{method} {origin}{path} {query.comp}", replayable: false}
      - {name: write, query: {restype: "*"}, target: "{method} {origin}{path} {query.restype}", replayable: false}
      - {<<: *blob, query: {}, step: false}
      - {name: write, replayable: false}
