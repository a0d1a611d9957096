# A self-managed cluster with one control plane machine, a deployment and a scale set. The bootstrap
# data is a placeholder, since the demo's machines do not boot; a real cluster uses kubeadm's.
apiVersion: v1
kind: Secret
metadata:
  name: principal
stringData:
  clientSecret: ${CLIENT_SECRET}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: principal
spec:
  type: ServicePrincipal
  tenantID: ${TENANT_ID}
  clientID: ${CLIENT_ID}
  clientSecret: {name: principal, namespace: "${NAMESPACE}"}
  allowedNamespaces:
    list: ["${NAMESPACE}"]
---
apiVersion: v1
kind: Secret
metadata:
  name: demo-bootstrap
  labels: {cluster.x-k8s.io/cluster-name: demo}
stringData:
  value: "#cloud-config\n"
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: demo
spec:
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureCluster, name: demo}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: demo
spec:
  location: westeurope
  subscriptionID: ${SUBSCRIPTION_ID}
  identityRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterIdentity, name: principal}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachine
metadata:
  name: demo-control-plane
  labels: {cluster.x-k8s.io/control-plane: ""}
spec:
  vmSize: Standard_D2s_v3
  osDisk: {osType: Linux, diskSizeGB: 64}
  dataDisks:
    - {nameSuffix: etcd, diskSizeGB: 64, lun: 0}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata:
  name: demo-control-plane
  labels: {cluster.x-k8s.io/control-plane: ""}
spec:
  clusterName: demo
  version: v1.33.2
  failureDomain: "1"
  bootstrap: {dataSecretName: demo-bootstrap}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachine, name: demo-control-plane}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: demo-workers
spec:
  template:
    spec:
      vmSize: Standard_B2s
      osDisk: {osType: Linux, diskSizeGB: 30}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: demo-workers
spec:
  clusterName: demo
  replicas: 1
  selector: {}
  template:
    spec:
      clusterName: demo
      version: v1.33.2
      bootstrap: {dataSecretName: demo-bootstrap}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, name: demo-workers}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePool
metadata:
  name: demo-pool
spec:
  location: westeurope
  template:
    vmSize: Standard_D2s_v3
    osDisk: {osType: Linux, diskSizeGB: 30}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata:
  name: demo-pool
spec:
  clusterName: demo
  replicas: 2
  template:
    spec:
      clusterName: demo
      version: v1.33.2
      bootstrap: {dataSecretName: demo-bootstrap}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachinePool, name: demo-pool}
