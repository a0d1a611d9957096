apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capa-system
namePrefix: capa-
resources:
  - ../../common
  - metrics.yaml
# The Go provider's selector, which a Deployment cannot change.
labels:
  - pairs:
      cluster.x-k8s.io/provider: infrastructure-aws
      control-plane: capa-controller-manager
    includeSelectors: true
images:
  - {name: manager, newName: capstan.invalid/capa-manager, newTag: local}
patches:
  - path: patch.yaml
