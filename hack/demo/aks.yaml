# An AKS cluster with one pool. Everything about Azure is said in ASO's own objects.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: fresh
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedCluster, name: fresh}
  controlPlaneRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedControlPlane, name: fresh}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedCluster
metadata:
  name: fresh
spec:
  resources:
    - apiVersion: resources.azure.com/v1api20200601
      kind: ResourceGroup
      metadata: {name: fresh}
      spec: {location: westeurope}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedControlPlane
metadata:
  name: fresh
spec:
  version: v1.33.2
  resources:
    - apiVersion: containerservice.azure.com/v1api20240901
      kind: ManagedCluster
      metadata: {name: fresh}
      spec:
        owner: {name: fresh}
        location: westeurope
        dnsPrefix: fresh
        identity: {type: SystemAssigned}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: fresh-system
spec:
  clusterName: fresh
  replicas: 1
  template:
    spec:
      clusterName: fresh
      version: v1.33.2
      bootstrap: {dataSecretName: ""}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedMachinePool, name: fresh-system}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedMachinePool
metadata:
  name: fresh-system
spec:
  resources:
    - apiVersion: containerservice.azure.com/v1api20240901
      kind: ManagedClustersAgentPool
      metadata: {name: fresh-system}
      spec:
        owner: {name: fresh}
        azureName: system
        mode: System
        vmSize: Standard_D2s_v5
