apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capv-system
namePrefix: capv-
resources:
  - ../../common
# The Go provider's selector, which a Deployment cannot change.
labels:
  - pairs:
      cluster.x-k8s.io/provider: infrastructure-vsphere
      control-plane: controller-manager
    includeSelectors: true
images:
  - {name: manager, newName: capstan.invalid/capv-manager, newTag: local}
patches:
  - path: patch.yaml
