# The cluster of `make demo PROVIDER=rosa`. The demo adds the Secret, which points at a fake OCM.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSANetwork
metadata:
  name: demo
spec:
  stackName: demo
  region: us-east-1
  cidrBlock: 10.0.0.0/16
  availabilityZoneCount: 1
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSARoleConfig
metadata:
  name: demo
spec:
  accountRoleConfig: {prefix: demo, version: 4.17.1}
  operatorRoleConfig: {prefix: demo}
  oidcProviderType: Managed
  credentialsSecretRef: {name: ocm}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSACluster
metadata:
  name: demo
spec: {}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ROSAControlPlane
metadata:
  name: demo
spec:
  rosaClusterName: demo
  # OCM does not offer this version. The demo shows the refusal, and then corrects it.
  version: 4.17.99
  region: us-east-1
  credentialsSecretRef: {name: ocm}
  rosaNetworkRef: {name: demo}
  rosaRoleConfigRef: {name: demo}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: demo
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSACluster, name: demo}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: ROSAControlPlane, name: demo}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ROSAMachinePool
metadata:
  name: apps
spec:
  nodePoolName: apps
  instanceType: m5.xlarge
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: apps
spec:
  clusterName: demo
  replicas: 1
  template:
    spec:
      clusterName: demo
      bootstrap: {dataSecretName: ""}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSAMachinePool, name: apps}
