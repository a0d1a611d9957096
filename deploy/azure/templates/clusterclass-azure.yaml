# The class of the flavour `topology`. Its patches replace each `unset`.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: azure
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterTemplate, name: azure}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: azure}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, name: azure-control-plane}
  workers:
    machineDeployments:
      - class: worker
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: azure-worker}
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, name: azure-worker}
  variables:
    - {name: location, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: subscriptionID, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: identity, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: nodeIdentity, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: controlPlaneMachineType, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: workerMachineType, required: true, schema: {openAPIV3Schema: {type: string}}}
  patches:
    - name: settings
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: AzureClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/location, valueFrom: {variable: location}}
            - {op: add, path: /spec/template/spec/subscriptionID, valueFrom: {variable: subscriptionID}}
            - {op: add, path: /spec/template/spec/identityRef/name, valueFrom: {variable: identity}}
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: AzureMachineTemplate
            matchResources: {controlPlane: true, machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/userAssignedIdentities/0/providerID, valueFrom: {variable: nodeIdentity}}
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: AzureMachineTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/vmSize, valueFrom: {variable: controlPlaneMachineType}}
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: AzureMachineTemplate
            matchResources: {machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/vmSize, valueFrom: {variable: workerMachineType}}
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: KubeadmControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - op: add
              path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager/extraArgs/-
              valueFrom:
                template: |
                  {name: cluster-name, value: "{{ .builtin.cluster.name }}"}
            - op: add
              path: /spec/template/spec/kubeadmConfigSpec/files
              valueFrom:
                template: |
                  - path: /etc/kubernetes/azure.json
                    permissions: "0600"
                    contentFrom:
                      secret: {name: "{{ .builtin.controlPlane.machineTemplate.infrastructureRef.name }}-azure-json", key: control-plane-azure.json}
        - selector:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            matchResources: {machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - op: add
              path: /spec/template/spec/files
              valueFrom:
                template: |
                  - path: /etc/kubernetes/azure.json
                    permissions: "0600"
                    contentFrom:
                      secret: {name: "{{ .builtin.machineDeployment.infrastructureRef.name }}-azure-json", key: worker-node-azure.json}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterTemplate
metadata:
  name: azure
spec:
  template:
    spec:
      location: unset
      identityRef: {kind: AzureClusterIdentity, name: unset}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: azure
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          controllerManager:
            extraArgs:
              - {name: cloud-provider, value: external}
        initConfiguration:
          nodeRegistration:
            name: '{{ ds.meta_data["local_hostname"] }}'
            kubeletExtraArgs:
              - {name: cloud-provider, value: external}
        joinConfiguration:
          nodeRegistration:
            name: '{{ ds.meta_data["local_hostname"] }}'
            kubeletExtraArgs:
              - {name: cloud-provider, value: external}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: azure-control-plane
spec:
  template:
    spec:
      vmSize: unset
      osDisk: {osType: Linux, diskSizeGB: 128}
      identity: UserAssigned
      userAssignedIdentities:
        - providerID: azure:///subscriptions/unset/resourceGroups/unset/providers/Microsoft.ManagedIdentity/userAssignedIdentities/unset
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: azure-worker
spec:
  template:
    spec:
      vmSize: unset
      osDisk: {osType: Linux, diskSizeGB: 128}
      identity: UserAssigned
      userAssignedIdentities:
        - providerID: azure:///subscriptions/unset/resourceGroups/unset/providers/Microsoft.ManagedIdentity/userAssignedIdentities/unset
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: azure-worker
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: '{{ ds.meta_data["local_hostname"] }}'
          kubeletExtraArgs:
            - {name: cloud-provider, value: external}
