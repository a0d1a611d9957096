apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capz-system
namePrefix: capz-
resources:
  - ../../common
# The Go provider's selector, which a Deployment cannot change.
labels:
  - pairs:
      cluster.x-k8s.io/provider: infrastructure-azure
      control-plane: capz-controller-manager
    includeSelectors: true
images:
  - {name: manager, newName: capstan.invalid/capz-manager, newTag: local}
patches:
  - path: patch.yaml
