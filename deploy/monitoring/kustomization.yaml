apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# For the Prometheus Operator, and a Grafana that loads labelled ConfigMaps.
namespace: monitoring
resources:
  - scraping.yaml
  - alerts.yaml
configMapGenerator:
  - name: capstan-dashboard
    files: [capstan.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
