apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: capstan
spec:
  namespaceSelector:
    matchNames: [capa-system, capd-system, capv-system, capz-system]
  selector:
    matchExpressions:
      - key: cluster.x-k8s.io/provider
        operator: In
        values: [infrastructure-aws, infrastructure-azure, infrastructure-docker, infrastructure-vsphere]
  podMetricsEndpoints:
    - port: metrics
      scheme: https
      # A manager signs this certificate itself, so the token is one that can only read metrics.
      tlsConfig: {insecureSkipVerify: true}
      authorization:
        credentials: {name: capstan-metrics, key: token}
      relabelings:
        - {targetLabel: job, replacement: capstan}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capstan-metrics
---
apiVersion: v1
kind: Secret
metadata:
  name: capstan-metrics
  annotations:
    kubernetes.io/service-account.name: capstan-metrics
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capstan-metrics
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capstan-metrics
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: capstan-metrics}
subjects:
  - {kind: ServiceAccount, name: capstan-metrics}
