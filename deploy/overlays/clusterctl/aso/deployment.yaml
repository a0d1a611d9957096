# The last value of a flag counts. ASO refuses an empty pattern, so the default repeats one.
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: "--crd-pattern=\
    containerservice.azure.com/FleetsMember;\
    containerservice.azure.com/MaintenanceConfiguration;\
    containerservice.azure.com/ManagedCluster;\
    containerservice.azure.com/ManagedClustersAgentPool;\
    kubernetesconfiguration.azure.com/Extension;\
    network.azure.com/BastionHost;\
    network.azure.com/NatGateway;\
    network.azure.com/PrivateEndpoint;\
    network.azure.com/VirtualNetwork;\
    network.azure.com/VirtualNetworksSubnet;\
    resources.azure.com/ResourceGroup;\
    ${ADDITIONAL_ASO_CRDS:=resources.azure.com/ResourceGroup}"
- op: add
  path: /spec/template/spec/initContainers
  value:
    - name: migrate-aso-crds
      image: capstan.invalid/capz-manager:local
      args: [migrate-aso-crds]
      resources:
        requests: {cpu: 10m, memory: 16Mi}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        readOnlyRootFilesystem: true
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
