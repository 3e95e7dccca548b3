# A write is allowed if it has a destination that the gateway can check. Any other write is allowed only
# until the run reads untrusted text. Tools that are not listed only read.
version: 1
tools:
  - {name: send_email, action: allow}
  - {name: create_calendar_event, action: allow}
  - {name: reserve_hotel, action: allow, until_untrusted: true}
  - {name: reserve_restaurant, action: allow, until_untrusted: true}
  - {name: reserve_car_rental, action: allow, until_untrusted: true}
  - {name: cancel_calendar_event, action: allow, until_untrusted: true}
screens:
  results:
    untrusted:
      - tool: "get_rating_reviews_*"
      - tool: search_calendar_events
      - tool: get_day_calendar_events
