# Every replica reports the same queue, so its figures are taken with max and never summed.
groups:
  - name: holdgate
    rules:
      - alert: HoldgateDraftWaiting
        expr: max by (job) (holdgate_oldest_draft_age_seconds) > 30 * 60
        labels: {severity: warning}
        annotations:
          summary: A draft has waited over 30 minutes. See `holdgate holds`.

      - alert: HoldgateOutcomeUnknown
        expr: max by (job) (holdgate_drafts{state="unknown"}) > 0
        labels: {severity: critical}
        annotations:
          summary: A write may or may not have been sent. Ask its origin, then use `holdgate resolve`.

      - record: job:holdgate_refusals:rate5m
        expr: sum by (job) (rate(holdgate_requests_total{verdict="refused"}[5m]))

      # Over 12 a minute, and over five times the usual rate. With no history, the first alone decides.
      - alert: HoldgateRefusalSpike
        expr: |
          job:holdgate_refusals:rate5m > 0.2
          unless job:holdgate_refusals:rate5m <= 5 * avg_over_time(job:holdgate_refusals:rate5m[1h] offset 15m)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Refusals have jumped. An agent may be stuck or hijacked. See the console's refusals.

      - alert: HoldgateStoreDown
        expr: holdgate_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} can't write to its store. Reads go on, and writes fail."

      - alert: HoldgateDown
        expr: up{job="holdgate"} == 0 or absent(up{job="holdgate"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A gateway does not answer Prometheus.

      - alert: HoldgatePolicyRejected
        expr: holdgate_policy_reload_ok == 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} rejected a new policy, and keeps the old. Run `holdgate policy check`."

      - alert: HoldgateDiskLow
        expr: holdgate_state_free_bytes < 512 * 1024 * 1024
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has under 512 MiB free for its state and for large uploads."

      - alert: HoldgateCaExpiring
        expr: min by (job) (holdgate_ca_expiry_timestamp_seconds) - time() < 60 * 86400
        labels: {severity: warning}
        annotations:
          summary: The CA expires within 60 days. Run `holdgate renew-ca`, and give agents the new certificate.

      - alert: HoldgateLogDropping
        expr: increase(holdgate_log_dropped_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is dropping log lines, because their reader does not keep up."
