apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capd-system
namePrefix: capd-
resources:
  - ../../common
# The Go provider's selector, which a Deployment cannot change.
labels:
  - pairs:
      cluster.x-k8s.io/provider: infrastructure-docker
      control-plane: controller-manager
    includeSelectors: true
images:
  - {name: manager, newName: capstan.invalid/capd-manager, newTag: local}
patches:
  - path: patch.yaml
