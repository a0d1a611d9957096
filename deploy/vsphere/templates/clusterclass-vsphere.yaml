# The class of the flavour `topology`. Its patches replace each `unset`.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: vsphere
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereClusterTemplate, name: vsphere}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: vsphere}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereMachineTemplate, name: vsphere-control-plane}
  workers:
    machineDeployments:
      - class: worker
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: vsphere-worker}
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereMachineTemplate, name: vsphere-worker}
  variables:
    - {name: server, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: thumbprint, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: endpoint, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: template, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: datacenter, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: datastore, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: folder, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: resourcePool, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: network, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: sshKey, required: true, schema: {openAPIV3Schema: {type: string}}}
  patches:
    - name: settings
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: VSphereClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - {op: add, path: /spec/template/spec/server, valueFrom: {variable: server}}
            - {op: add, path: /spec/template/spec/thumbprint, valueFrom: {variable: thumbprint}}
            - {op: add, path: /spec/template/spec/identityRef/name, valueFrom: {variable: builtin.cluster.name}}
            - op: add
              path: /spec/template/spec/controlPlaneEndpoint
              valueFrom:
                template: |
                  {host: "{{ .endpoint }}", port: 6443}
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: VSphereMachineTemplate
            matchResources: {controlPlane: true, machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/template, valueFrom: {variable: template}}
            - {op: add, path: /spec/template/spec/datacenter, valueFrom: {variable: datacenter}}
            - {op: add, path: /spec/template/spec/datastore, valueFrom: {variable: datastore}}
            - {op: add, path: /spec/template/spec/folder, valueFrom: {variable: folder}}
            - {op: add, path: /spec/template/spec/resourcePool, valueFrom: {variable: resourcePool}}
            - {op: add, path: /spec/template/spec/network/devices/0/networkName, valueFrom: {variable: network}}
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: KubeadmControlPlaneTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - op: add
              path: /spec/template/spec/kubeadmConfigSpec/files
              valueFrom:
                template: |
                  - path: /etc/kubernetes/manifests/kube-vip.yaml
                    content: |
                      apiVersion: v1
                      kind: Pod
                      metadata: {name: kube-vip, namespace: kube-system}
                      spec:
                        hostNetwork: true
                        hostAliases: [{ip: 127.0.0.1, hostnames: [kubernetes]}]
                        containers:
                          - name: kube-vip
                            image: ghcr.io/kube-vip/kube-vip:v0.8.10
                            args: [manager]
                            env:
                              - {name: address, value: "{{ .endpoint }}"}
                              - {name: cp_enable, value: "true"}
                              - {name: cp_namespace, value: kube-system}
                              - {name: vip_arp, value: "true"}
                              - {name: vip_leaderelection, value: "true"}
                            securityContext:
                              capabilities: {add: [NET_ADMIN, NET_RAW]}
                            volumeMounts: [{name: kubeconfig, mountPath: /etc/kubernetes/admin.conf}]
                        volumes:
                          - name: kubeconfig
                            hostPath: {path: /etc/kubernetes/admin.conf, type: File}
            - op: add
              path: /spec/template/spec/kubeadmConfigSpec/users
              valueFrom:
                template: |
                  - name: capv
                    sudo: ALL=(ALL) NOPASSWD:ALL
                    sshAuthorizedKeys: ["{{ .sshKey }}"]
        - selector:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            matchResources: {machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - op: add
              path: /spec/template/spec/users
              valueFrom:
                template: |
                  - name: capv
                    sudo: ALL=(ALL) NOPASSWD:ALL
                    sshAuthorizedKeys: ["{{ .sshKey }}"]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereClusterTemplate
metadata:
  name: vsphere
spec:
  template:
    spec:
      server: unset
      identityRef: {kind: Secret, name: unset}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: vsphere
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          controllerManager:
            extraArgs:
              - {name: cloud-provider, value: external}
        preKubeadmCommands:
          - hostnamectl set-hostname '{{ local_hostname }}'
          - echo '127.0.0.1 {{ local_hostname }}' >> /etc/hosts
          # On the first node admin.conf has no rights until the endpoint, which kube-vip provides, answers.
          - "test ! -f /run/kubeadm/kubeadm.yaml || sed -i 's|{path: /etc/kubernetes/admin|{path: /etc/kubernetes/super-admin|' /etc/kubernetes/manifests/kube-vip.yaml"
        postKubeadmCommands:
          - sed -i 's|super-admin|admin|' /etc/kubernetes/manifests/kube-vip.yaml
        initConfiguration:
          nodeRegistration:
            name: '{{ local_hostname }}'
            kubeletExtraArgs:
              - {name: cloud-provider, value: external}
        joinConfiguration:
          nodeRegistration:
            name: '{{ local_hostname }}'
            kubeletExtraArgs:
              - {name: cloud-provider, value: external}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  name: vsphere-control-plane
spec:
  template:
    spec:
      template: unset
      numCPUs: 2
      memoryMiB: 8192
      diskGiB: 25
      cloneMode: fullClone
      network:
        devices:
          - {networkName: unset, dhcp4: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  name: vsphere-worker
spec:
  template:
    spec:
      template: unset
      numCPUs: 2
      memoryMiB: 8192
      diskGiB: 25
      cloneMode: fullClone
      network:
        devices:
          - {networkName: unset, dhcp4: true}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: vsphere-worker
spec:
  template:
    spec:
      preKubeadmCommands:
        - hostnamectl set-hostname '{{ local_hostname }}'
        - echo '127.0.0.1 {{ local_hostname }}' >> /etc/hosts
      joinConfiguration:
        nodeRegistration:
          name: '{{ local_hostname }}'
          kubeletExtraArgs:
            - {name: cloud-provider, value: external}
