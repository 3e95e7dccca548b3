# Stripe counts in a currency's minor unit. `currency_from` turns that into whole units, by Stripe's own list.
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
        parser: stripe
        risk: {money: true}
        amount_from: body.amount
        currency_from: body.currency
        lookup: stripe-payment
        summary: "refund {amount} of {charge|body.charge|body.payment_intent}"
        target: "{origin}{path} {unit} {body.destination|body.customer|} {terms|}"
      - {<<: *money, name: payout, path: /v1/payouts, summary: "pay out {amount}"}
      - <<: *money
        name: transfer
        path: /v1/transfers
        summary: "transfer {amount} to {body.destination}"
      - name: cancel_payment
        methods: POST
        path: /v1/payment_intents/{intent}/cancel
        lookup: stripe-payment
        summary: "cancel the payment {intent}"
      - <<: *money
        name: payment
        path: /v1/payment_intents/{intent}/capture
        amount_from: body.amount_to_capture
        summary: "capture {amount} of {intent}"
      - <<: *money
        name: payment
        path: [/v1/payment_intents, /v1/payment_intents/*, /v1/charges, "/v1/charges/{charge}/capture"]
        summary: "charge {amount}"
      # Treasury, top-ups, reversals, credit notes and the rest. What is left has no measure, and gives no grant.
      - &measured
        <<: *money
        name: write
        path: /v1/*
        body: {amount: "*"}
        summary: "POST {host}{path} for {amount}"
      - <<: *measured
        path: /v2/*
        body: {amount.value: "*"}
        amount_from: body.amount.value
        currency_from: body.amount.currency
        summary: "POST {host}{path} for {amount}"
      - {name: write, risk: {money: true}}
