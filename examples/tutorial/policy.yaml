version: 1

network:                        # The shop is on this computer, which agents can't usually reach.
  allow_private: [127.0.0.2]
  ports: [80, 443, 9000]

rules:                          # The first rule that matches decides.
  - name: small refunds
    host: 127.0.0.2
    methods: POST
    path: /refunds
    amount: {max: 20}
    action: allow
  - name: refunds
    host: 127.0.0.2
    methods: POST
    path: /refunds
    action: hold
