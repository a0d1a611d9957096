apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
# The manager issues and rotates its webhook certificate, so that cert-manager is not needed.
resources:
  - bindings.yaml
patches:
  - target: {group: cert-manager.io}
    patch: |
      $patch: delete
      apiVersion: cert-manager.io/v1
      kind: Any
      metadata: {name: any}
  - target: {annotationSelector: cert-manager.io/inject-ca-from}
    patch: |
      - {op: remove, path: /metadata/annotations/cert-manager.io~1inject-ca-from}
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --issue-webhook-cert}
  - target: {kind: Deployment}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: any}
      spec:
        template:
          spec:
            volumes:
              - {name: cert, $patch: delete}
            containers:
              - name: manager
                volumeMounts:
                  - {mountPath: /tmp/k8s-webhook-server/serving-certs, $patch: delete}
replacements:
  - source: {kind: ServiceAccount}
    targets:
      - select: {labelSelector: capstan.dev/certificate}
        fieldPaths: [subjects.0.name]
  - source: {kind: Namespace}
    targets:
      - select: {labelSelector: capstan.dev/certificate}
        fieldPaths: [subjects.0.namespace]
      - select: {kind: RoleBinding, labelSelector: capstan.dev/certificate}
        fieldPaths: [metadata.namespace]
  - source: {kind: Namespace, options: {delimiter: "-", index: 0}}
    targets:
      - select: {labelSelector: capstan.dev/certificate}
        fieldPaths: [metadata.name, roleRef.name]
        options: {delimiter: "-", index: 0}
