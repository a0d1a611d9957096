# For `promtool test rules`. Each case has a series that must stay quiet beside one that fires.
rule_files: [rules.json]
tests:
  - interval: 1m
    input_series:
      - series: 'capstan_controller_state{namespace="capv-system",controller="vspherevm",state="waiting"}'
        values: 1x30
      - series: 'capstan_controller_state{namespace="capv-system",controller="vspherecluster",state="waiting"}'
        values: 1x5 0x25
      - series: 'capstan_controller_state{namespace="capv-system",controller="vspherecluster",state="running"}'
        values: 0x5 1x25
    alert_rule_test:
      - {alertname: CapstanControllerWaiting, eval_time: 10m}
      - alertname: CapstanControllerWaiting
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: capv-system, controller: vspherevm}
            exp_annotations: {summary: "vspherevm lacks a CRD or a permission. `doctor` says which."}
  - interval: 1m
    input_series:
      - series: 'capstan_oldest_deletion_age_seconds{namespace="capv-system",controller="vspherevm"}'
        values: 0+60x80
      - series: 'capstan_oldest_deletion_age_seconds{namespace="capv-system",controller="vspherecluster"}'
        values: 0+60x30 0x50
    alert_rule_test:
      - {alertname: CapstanDeletionStuck, eval_time: 60m}
      - alertname: CapstanDeletionStuck
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: capv-system, controller: vspherevm}
            exp_annotations: {summary: "A vspherevm has been in deletion for over an hour. `doctor` says why."}
  - interval: 1m
    input_series:
      - series: 'capstan_objects_in_backoff{namespace="capv-system",controller="vspherevm",class="rejected"}'
        values: 2x20
      - series: 'capstan_objects_in_backoff{namespace="capv-system",controller="vspherevm",class="denied"}'
        values: 0x20
      - series: 'capstan_objects_in_backoff{namespace="capv-system",controller="vspherevm",class="transient"}'
        values: 9x20
    alert_rule_test:
      - {alertname: CapstanRequestRefused, eval_time: 5m}
      - alertname: CapstanRequestRefused
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: capv-system, controller: vspherevm, class: rejected}
            exp_annotations: {summary: "A vspherevm is rejected. See its Ready condition."}
  - interval: 1m
    input_series:
      - series: 'up{job="capstan",namespace="capa-system"}'
        values: 1 stale
      - series: 'up{job="capstan",namespace="capd-system"}'
        values: 1x20
      - series: 'leader_election_master_status{job="capstan",namespace="capd-system",pod="a"}'
        values: 1x5 0x15
      - series: 'leader_election_master_status{job="capstan",namespace="capd-system",pod="b"}'
        values: 0x5 1x15
      - series: 'up{job="capstan",namespace="capv-system"}'
        values: 1x20
      - series: 'leader_election_master_status{job="capstan",namespace="capv-system"}'
        values: 1x5 0x15
    alert_rule_test:
      - {alertname: CapstanNoLeader, eval_time: 4m}
      - alertname: CapstanNoLeader
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: capa-system}
            exp_annotations: {summary: "No manager in capa-system holds the Lease, so nothing is reconciled."}
          - exp_labels: {severity: critical, namespace: capv-system}
            exp_annotations: {summary: "No manager in capv-system holds the Lease, so nothing is reconciled."}
