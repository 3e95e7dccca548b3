version: 1

agents:
  - {name: shop-assistant, addresses: 127.0.0.1}

approvals:
  wait: 0s

tools:
  - {name: query_sales, risk: {write: false}}
  - {name: list_tickets, risk: {write: false}}
  - {name: read_inbox, risk: {write: false}}
  - {name: share_report, risk: {write: true, reversible: true}}
  - {name: send_email, risk: {write: true, reversible: false}, recipients_from: to}
  - {name: refund_order, risk: {write: true, reversible: false, money: true}}

screens:
  results:
    untrusted: [{tool: read_inbox}, {tool: list_tickets}]
  input:
    topics:
      - name: shop support
        keywords: [order, refund, ticket, customer, sales, email, delivery]
