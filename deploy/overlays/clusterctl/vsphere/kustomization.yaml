apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The Go provider's variables, which clusterctl fills in.
resources:
  - ../../../vsphere
  - credentials.yaml
patches:
  - path: variables.yaml
