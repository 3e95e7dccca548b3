rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a draft waits, seen by two replicas, and is then decided
    interval: 1m
    input_series:
      - {series: 'holdgate_oldest_draft_age_seconds{job="holdgate", instance="a"}', values: 0+60x35 0}
      - {series: 'holdgate_oldest_draft_age_seconds{job="holdgate", instance="b"}', values: 0+60x35 0}
    alert_rule_test:
      - {alertname: HoldgateDraftWaiting, eval_time: 30m}
      - alertname: HoldgateDraftWaiting
        eval_time: 31m
        exp_alerts:
          - exp_labels: {job: holdgate, severity: warning}
            exp_annotations: {summary: A draft has waited over 30 minutes. See `holdgate holds`.}
      - {alertname: HoldgateDraftWaiting, eval_time: 36m}

  - name: a send's outcome is unknown until it is resolved
    interval: 1m
    input_series:
      - {series: 'holdgate_drafts{job="holdgate", state="held"}', values: 3 3 3}
      - {series: 'holdgate_drafts{job="holdgate", state="unknown"}', values: 0 1 0}
    alert_rule_test:
      - {alertname: HoldgateOutcomeUnknown, eval_time: 0m}
      - alertname: HoldgateOutcomeUnknown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {job: holdgate, severity: critical}
            exp_annotations:
              summary: A write may or may not have been sent. Ask its origin, then use `holdgate resolve`.
      - {alertname: HoldgateOutcomeUnknown, eval_time: 2m}

  - name: a steady rate of refusals is no spike, and a jump is
    interval: 1m
    input_series:
      - {series: 'holdgate_requests_total{job="holdgate", verdict="refused"}', values: 0+30x90 3300+600x10}
    alert_rule_test:
      - {alertname: HoldgateRefusalSpike, eval_time: 90m}
      - alertname: HoldgateRefusalSpike
        eval_time: 96m
        exp_alerts: &spike
          - exp_labels: {job: holdgate, severity: warning}
            exp_annotations:
              summary: Refusals have jumped. An agent may be stuck or hijacked. See the console's refusals.

  - name: a new gateway has a spike only once refusals are many
    interval: 1m
    input_series:
      - {series: 'holdgate_requests_total{job="holdgate", verdict="allowed"}', values: 0+9000x14}
      - {series: 'holdgate_requests_total{job="holdgate", verdict="refused"}', values: 0+2x7 100+100x6}
    alert_rule_test:
      - {alertname: HoldgateRefusalSpike, eval_time: 7m}
      - {alertname: HoldgateRefusalSpike, eval_time: 12m, exp_alerts: *spike}

  - name: one missed look at the store is forgiven
    interval: 1m
    input_series:
      - {series: 'holdgate_store_up{instance="a"}', values: 1 0 1 0 0}
      - {series: 'holdgate_store_up{instance="b"}', values: 1 1 1 1 1}
    alert_rule_test:
      - {alertname: HoldgateStoreDown, eval_time: 1m}
      - alertname: HoldgateStoreDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "a can't write to its store. Reads go on, and writes fail."}

  - name: a gateway stops answering, and later is not even listed
    interval: 1m
    input_series:
      - {series: 'up{job="holdgate", instance="a"}', values: 1 1 0 0 stale}
    alert_rule_test:
      - {alertname: HoldgateDown, eval_time: 1m}
      - alertname: HoldgateDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: holdgate, instance: a, severity: critical}
            exp_annotations: {summary: A gateway does not answer Prometheus.}
      - alertname: HoldgateDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: holdgate, severity: critical}
            exp_annotations: {summary: A gateway does not answer Prometheus.}

  - name: a reload is rejected
    interval: 1m
    input_series:
      - {series: 'holdgate_policy_reload_ok{instance="a"}', values: 1 0}
    alert_rule_test:
      - {alertname: HoldgatePolicyRejected, eval_time: 0m}
      - alertname: HoldgatePolicyRejected
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: a rejected a new policy, and keeps the old. Run `holdgate policy check`.

  - name: the disk fills, the CA grows old, and the log's reader stalls
    interval: 1m
    input_series:
      - {series: 'holdgate_state_free_bytes{job="holdgate", instance="a"}', values: 1e9x4 1e8x10}
      - {series: 'holdgate_ca_expiry_timestamp_seconds{job="holdgate", instance="a"}', values: 5184300x15}
      - {series: 'holdgate_log_dropped_total{job="holdgate", instance="a"}', values: 0x4 50x10}
    alert_rule_test:
      - {alertname: HoldgateDiskLow, eval_time: 9m}
      - alertname: HoldgateDiskLow
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: holdgate, instance: a, severity: warning}
            exp_annotations: {summary: a has under 512 MiB free for its state and for large uploads.}
      - {alertname: HoldgateCaExpiring, eval_time: 5m}
      - alertname: HoldgateCaExpiring
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: holdgate, severity: warning}
            exp_annotations:
              summary: The CA expires within 60 days. Run `holdgate renew-ca`, and give agents the new certificate.
      - {alertname: HoldgateLogDropping, eval_time: 4m}
      - alertname: HoldgateLogDropping
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: holdgate, instance: a, severity: warning}
            exp_annotations:
              summary: a is dropping log lines, because their reader does not keep up.
