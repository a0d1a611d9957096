apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
# A standby keeps the webhooks answering, and takes the Lease when the leader stops.
resources:
  - budget.yaml
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/replicas, value: 2}
      - op: add
        path: /spec/template/spec/topologySpreadConstraints
        value: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}]
replacements:
  - source: {kind: Deployment, fieldPath: spec.selector}
    targets:
      - select: {kind: PodDisruptionBudget}
        fieldPaths: [spec.selector]
        options: {create: true}
      - select: {kind: Deployment}
        fieldPaths: [spec.template.spec.topologySpreadConstraints.0.labelSelector]
        options: {create: true}
  - source: {kind: Namespace}
    targets:
      - select: {kind: PodDisruptionBudget}
        fieldPaths: [metadata.namespace]
        options: {create: true}
