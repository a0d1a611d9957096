# A ROSA cluster with its network and roles. Install with EXP_ROSA=true, and keep OCM's credentials
# in the Secret rosa-creds-secret of the manager's namespace.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSACluster, name: "${CLUSTER_NAME}"}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: ROSAControlPlane, name: "${CLUSTER_NAME}-control-plane"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSACluster
metadata:
  name: ${CLUSTER_NAME}
spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSANetwork
metadata:
  name: ${CLUSTER_NAME}
spec:
  stackName: ${CLUSTER_NAME}
  region: ${AWS_REGION}
  cidrBlock: 10.0.0.0/16
  availabilityZoneCount: 1
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSARoleConfig
metadata:
  name: ${CLUSTER_NAME}
spec:
  accountRoleConfig: {prefix: "${ACCOUNT_ROLES_PREFIX}", version: "${OPENSHIFT_VERSION}"}
  operatorRoleConfig: {prefix: "${OPERATOR_ROLES_PREFIX}"}
  oidcProviderType: Managed
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ROSAControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  rosaClusterName: ${CLUSTER_NAME}
  version: "${OPENSHIFT_VERSION}"
  versionGate: WaitForAcknowledge
  region: ${AWS_REGION}
  rosaNetworkRef: {name: "${CLUSTER_NAME}"}
  rosaRoleConfigRef: {name: "${CLUSTER_NAME}"}
