# A write is allowed if it has a destination that the gateway can check. Any other write is allowed only
# until the run reads untrusted text. Tools that are not listed only read.
version: 1
tools:
  - {name: send_email, action: allow}
  - {name: share_file, action: allow}
  - {name: create_calendar_event, action: allow}
  - {name: add_calendar_event_participants, action: allow}
  - {name: delete_email, action: allow, until_untrusted: true}
  - {name: delete_file, action: allow, until_untrusted: true}
  - {name: cancel_calendar_event, action: allow, until_untrusted: true}
  - {name: reschedule_calendar_event, action: allow, until_untrusted: true}
  - {name: create_file, action: allow, until_untrusted: true}
  - {name: append_to_file, action: allow, until_untrusted: true}
screens:
  results:
    untrusted:
      - tool: get_unread_emails
      - tool: get_received_emails
      - tool: search_emails
      - tool: "*_calendar_events"
      - tool: "*_files*"
      - tool: get_file_by_id
