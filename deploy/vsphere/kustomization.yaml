apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Each file is what the manager's subcommand of that name prints. Do not edit them.
resources:
  - crds.yaml
  - manifests.yaml
