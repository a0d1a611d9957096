# An AKS cluster with one pool. ASO_CREDENTIAL_SECRET_NAME names a Secret in ASO's format.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedCluster, name: "${CLUSTER_NAME}"}
  controlPlaneRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedControlPlane, name: "${CLUSTER_NAME}-control-plane"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  resources:
    - apiVersion: resources.azure.com/v1api20200601
      kind: ResourceGroup
      metadata:
        name: ${CLUSTER_NAME}
        annotations:
          serviceoperator.azure.com/credential-from: ${ASO_CREDENTIAL_SECRET_NAME}
      spec:
        location: ${AZURE_LOCATION}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  version: ${KUBERNETES_VERSION}
  resources:
    - apiVersion: containerservice.azure.com/v1api20240901
      kind: ManagedCluster
      metadata:
        name: ${CLUSTER_NAME}
        annotations:
          serviceoperator.azure.com/credential-from: ${ASO_CREDENTIAL_SECRET_NAME}
      spec:
        owner: {name: "${CLUSTER_NAME}"}
        location: ${AZURE_LOCATION}
        dnsPrefix: ${CLUSTER_NAME}
        identity: {type: SystemAssigned}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap: {dataSecretName: ""}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedMachinePool, name: "${CLUSTER_NAME}-workers"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedMachinePool
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  resources:
    - apiVersion: containerservice.azure.com/v1api20240901
      kind: ManagedClustersAgentPool
      metadata:
        name: ${CLUSTER_NAME}-workers
        annotations:
          serviceoperator.azure.com/credential-from: ${ASO_CREDENTIAL_SECRET_NAME}
      spec:
        owner: {name: "${CLUSTER_NAME}"}
        azureName: workers
        mode: System
        vmSize: ${AZURE_NODE_MACHINE_TYPE:=Standard_D2s_v3}
