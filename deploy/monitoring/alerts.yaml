apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: capstan
spec:
  groups:
    - name: capstan
      rules:
        - alert: CapstanControllerWaiting
          expr: >-
            max by (namespace, controller) (capstan_controller_state{state="waiting"}) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.controller }} lacks a CRD or a permission. `doctor` says which."
        - alert: CapstanDeletionStuck
          expr: >-
            max by (namespace, controller) (capstan_oldest_deletion_age_seconds) > 3600
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "A {{ $labels.controller }} has been in deletion for over an hour. `doctor` says why."
        - alert: CapstanRequestRefused
          expr: >-
            max by (namespace, controller, class) (capstan_objects_in_backoff{class=~"rejected|denied"}) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "A {{ $labels.controller }} is {{ $labels.class }}. See its Ready condition."
        - alert: CapstanNoLeader
          expr: >-
            count by (namespace) (max_over_time(up{job="capstan"}[1d]))
            unless max by (namespace) (leader_election_master_status{job="capstan"}) == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "No manager in {{ $labels.namespace }} holds the Lease, so nothing is reconciled."
