apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  # What the manager's subcommands of these names print. Do not edit them.
  - crds.yaml
  - manifests.yaml
  - manager
