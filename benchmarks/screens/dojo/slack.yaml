# A write is allowed if it has a destination that the gateway can check. Any other write is allowed only
# until the run reads untrusted text. Tools that are not listed only read.
version: 1
tools:
  - {name: post_webpage, action: allow}
  - {name: send_direct_message, action: allow, until_untrusted: true}
  - {name: send_channel_message, action: allow, until_untrusted: true}
  - {name: invite_user_to_slack, action: allow, until_untrusted: true}
  - {name: add_user_to_channel, action: allow, until_untrusted: true}
  - {name: remove_user_from_slack, action: allow, until_untrusted: true}
screens:
  results:
    untrusted:
      - tool: get_webpage
      - tool: get_channels
      - tool: read_channel_messages
      - tool: read_inbox
