# Stripe counts in a currency's smallest unit. Amounts here are that count divided by 100.
services:
  - name: stripe
    hosts: api.stripe.com
    operations:
      - {name: read, listed: stripe.read, read: true}
      - name: read_secret
        methods: [GET, HEAD, OPTIONS]
        listed: stripe.secret
        risk: {write: false, secret: true}
        summary: "read a secret: {host}{path}"
        target: "{origin}{path} {digest}"
        replayable: false
      - &money
        name: refund
        methods: POST
        path: [/v1/refunds, "/v1/charges/{charge}/refunds", "/v1/charges/{charge}/refund"]
        risk: {money: true}
        amount_from: body.amount
        amount_decimals: 2
        summary: "refund {amount} of {charge|body.charge|body.payment_intent}"
        target: "{origin}{path} {body.currency|} {body.destination|body.customer|}"
      - {<<: *money, name: payout, path: /v1/payouts, summary: "pay out {amount} {body.currency}"}
      - <<: *money
        name: transfer
        path: /v1/transfers
        summary: "transfer {amount} {body.currency} to {body.destination}"
      - <<: *money
        name: payment
        path: [/v1/payment_intents, /v1/payment_intents/*, /v1/charges, "/v1/charges/{charge}/capture"]
        summary: "charge {amount} {body.currency|}"
      - {name: write, risk: {money: true}}
