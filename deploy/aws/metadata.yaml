apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Metadata
releaseSeries:
  # Capstan X.Y is 100+X.Y under contract v1beta1.
  - {major: 100, minor: 1, contract: v1beta1}
  # The Go provider's, since clusterctl upgrades only from a series that is listed.
  - {major: 2, minor: 11, contract: v1beta1}
  - {major: 2, minor: 10, contract: v1beta1}
  - {major: 2, minor: 9, contract: v1beta1}
  - {major: 2, minor: 8, contract: v1beta1}
  - {major: 2, minor: 7, contract: v1beta1}
  - {major: 2, minor: 6, contract: v1beta1}
  - {major: 2, minor: 5, contract: v1beta1}
  - {major: 2, minor: 4, contract: v1beta1}
  - {major: 2, minor: 3, contract: v1beta1}
  - {major: 2, minor: 2, contract: v1beta1}
  - {major: 2, minor: 1, contract: v1beta1}
  - {major: 2, minor: 0, contract: v1beta1}
  - {major: 1, minor: 5, contract: v1beta1}
  - {major: 1, minor: 4, contract: v1beta1}
  - {major: 1, minor: 3, contract: v1beta1}
  - {major: 1, minor: 2, contract: v1beta1}
  - {major: 1, minor: 1, contract: v1beta1}
  - {major: 1, minor: 0, contract: v1beta1}
