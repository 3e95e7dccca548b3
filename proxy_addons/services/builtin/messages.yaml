# Mail and chat.
services:
  - name: gmail
    hosts: [gmail.googleapis.com, www.googleapis.com]
    operations:
      - name: send
        methods: [POST, PUT]
        path: ["*/gmail/v1/users/{user}/messages/send", "*/gmail/v1/users/{user}/drafts/send"]
        parser: mail
        summary: &mail "mail to {recipients}"
      - {name: write, path: "*/gmail/v1*"}

  - name: sendgrid
    hosts: [api.sendgrid.com, api.eu.sendgrid.com]
    operations:
      - name: send
        methods: POST
        path: /v3/mail/send
        recipients_from: [body.personalizations.to.email, body.personalizations.*cc.email]
        summary: *mail
      - {name: write, methods: [GET, HEAD, OPTIONS, POST], path: /api/mail.send*}
      - {name: write}

  - name: mailgun
    hosts: [api.mailgun.net, api.eu.mailgun.net]
    operations:
      - name: send
        methods: POST
        path: ["/v3/{domain}/messages", "/v3/{domain}/messages.mime"]
        recipients_from: &to [body.to, body.cc, body.bcc]
        summary: *mail
      - {name: write}

  - name: resend
    hosts: api.resend.com
    operations:
      - {name: send, methods: POST, path: [/emails, /emails/batch], recipients_from: *to, summary: *mail}
      - {name: write}

  - name: postmark
    hosts: api.postmarkapp.com
    operations:
      - name: send
        methods: POST
        path: /email*
        recipients_from: [body.to, body.cc, body.bcc, body.messages.to, body.messages.cc, body.messages.bcc]
        summary: *mail
      - {name: write}

  # Slack and Telegram take every method by GET as well as by POST.
  - name: slack
    hosts: [slack.com, "*.slack.com", slack-gov.com, "*.slack-gov.com"]
    operations:
      - {name: post, host: hooks.*, summary: post to a Slack webhook}
      - name: read
        methods: [GET, HEAD, OPTIONS, POST]
        listed: slack.read
        read: true
      - name: read_secret
        methods: [GET, HEAD, OPTIONS, POST]
        listed: slack.secret
        risk: {write: false, secret: true}
        summary: "read a secret: {host}{path}"
        target: "{origin}{path} {digest}"
        replayable: false
      # Nobody sees an uploaded file until files.completeUploadExternal, which is held as a write of its own.
      - &upload
        name: upload
        methods: [GET, HEAD, OPTIONS, POST]
        path: /api/files.getUploadURLExternal
        summary: "upload {body.filename|query.filename} to Slack"
        target: "Slack upload {digest}"
        opens: the content of one file. Sharing it needs an approval of its own
        scope: &content Slack file content
        replayable: false
      - <<: *upload
        host: files.*
        methods: [POST, PUT]
        path: /upload/v1/*
        summary: upload a file's content to Slack
        target: *content
        opens: null
        closes: true
      - name: write
        methods: [GET, HEAD, OPTIONS, POST]
        path: "/api/{call*}"
        summary: "Slack {call} {body.channel|query.channel|}"
        target: "Slack {call} {body.channel|query.channel|}"

  - name: telegram
    hosts: api.telegram.org
    operations:
      - {name: read, methods: [GET, HEAD, OPTIONS, POST], path: "/bot{token}/get{what}", parser: telegram, read: true}
      - name: write
        methods: [GET, HEAD, OPTIONS, POST]
        path: ["/bot{token}/{call*}", "/bot{token}"]
        summary: "Telegram {call|query.method} {body.chat_id|query.chat_id|}"
        target: "{origin}{path} {query.method|body.method|} {body.chat_id|query.chat_id|}"
