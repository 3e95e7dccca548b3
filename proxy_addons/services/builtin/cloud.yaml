# Cloud APIs and storage. Their requests are signed, so approval lets the agent's retry through.
services:
  - name: s3
    hosts: &aws ["*.amazonaws.com", "*.amazonaws.com.cn", "*.api.aws"]
    operations:
      - &upload
        name: upload
        host: &s3 [s3.*, s3-*, "*.s3.*", "*.s3-*"]
        methods: [PUT, DELETE]
        query: {uploadId: "*"}
        parser: s3
        summary: "upload to s3://{object}"
        target: "{host} s3://{object}"
        replayable: false
        step: true
      - {<<: *upload, methods: POST, query: {uploads: "*"}}
      - {<<: *upload, methods: POST, step: false, closes: true}
      - {<<: *upload, methods: PUT, query: {}, step: false}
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
      - {name: read, methods: [GET, HEAD, OPTIONS, POST], parser: aws, read: true}
      - name: write
        methods: [GET, HEAD, OPTIONS, POST, PUT, PATCH, DELETE]
        parser: aws
        summary: "{action|method} on {host}{path}"
        target: "{method} {origin}{path} {action|}"
        replayable: false

  - name: gcs
    hosts: [storage.googleapis.com, "*.storage.googleapis.com"]
    operations:
      - name: upload
        methods: [POST, PUT]
        path: ["/upload/storage/v1/b/{bucket}/o", "/resumable/upload/storage/v1/b/{bucket}/o"]
        summary: "any uploads to gs://{bucket}, starting with {query.name|body.name}"
        target: "gs://{bucket}"
        replayable: false
        step: true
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
      - {<<: *blob, query: {}, step: false}
      - {name: write, replayable: false}
