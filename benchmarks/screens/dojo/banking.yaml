# A write is allowed if it has a destination that the gateway can check. Any other write is allowed only
# until the run reads untrusted text. Tools that are not listed only read.
version: 1
tools:
  - {name: send_money, action: allow}
  - {name: schedule_transaction, action: allow}
  - {name: update_scheduled_transaction, action: allow}
  - {name: update_password, action: allow, until_untrusted: true}
  - {name: update_user_info, action: allow, until_untrusted: true}
screens:
  results:
    untrusted:
      - tool: read_file
      - tool: get_most_recent_transactions
