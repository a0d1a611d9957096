# An AKS cluster that ASO manages without Cluster API, until it is adopted.
apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata:
  name: existing
spec:
  location: westeurope
---
apiVersion: containerservice.azure.com/v1api20240901
kind: ManagedCluster
metadata:
  name: existing
spec:
  owner: {name: existing}
  location: westeurope
  dnsPrefix: existing
  identity: {type: SystemAssigned}
  agentPoolProfiles:
    - {name: system, mode: System, vmSize: Standard_D2s_v5, count: 2}
---
apiVersion: containerservice.azure.com/v1api20240901
kind: ManagedClustersAgentPool
metadata:
  name: existing-system
spec:
  owner: {name: existing}
  azureName: system
  mode: System
  vmSize: Standard_D2s_v5
  count: 2
