apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Azure Service Operator's own release. clusterctl moves it into the provider's namespace.
resources:
  - https://github.com/Azure/azure-service-operator/releases/download/v2.18.0/azureserviceoperator_v2.18.0.yaml
  - additions.yaml
patches:
  - target: {kind: Namespace}
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Namespace
      metadata: {name: any}
  - target: {kind: Deployment}
    path: deployment.yaml
