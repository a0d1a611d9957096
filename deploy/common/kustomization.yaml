apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# What runs any manager. Each provider's `manager` folder adds its prefix, labels and mounts.
resources:
  - deployment.yaml
  - webhooks.yaml
