# A kubeadm cluster. It needs a CNI and vSphere's cloud controller manager.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  clusterNetwork:
    pods:
      cidrBlocks: ["${POD_CIDR:=192.168.0.0/16}"]
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereCluster, name: "${CLUSTER_NAME}"}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: "${CLUSTER_NAME}-control-plane"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  server: "${VSPHERE_SERVER}"
  thumbprint: "${VSPHERE_TLS_THUMBPRINT}"
  identityRef: {kind: Secret, name: "${CLUSTER_NAME}"}
  controlPlaneEndpoint: {host: "${CONTROL_PLANE_ENDPOINT_IP}", port: 6443}
---
apiVersion: v1
kind: Secret
metadata:
  name: ${CLUSTER_NAME}
stringData:
  username: |-
    ${VSPHERE_USERNAME}
  password: |-
    ${VSPHERE_PASSWORD}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  version: ${KUBERNETES_VERSION}
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: "${CLUSTER_NAME}-control-plane"}
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs:
          - {name: cloud-provider, value: external}
    files:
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
                  - {name: address, value: "${CONTROL_PLANE_ENDPOINT_IP}"}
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
    preKubeadmCommands:
      - hostnamectl set-hostname '{{ local_hostname }}'
      - echo '127.0.0.1 {{ local_hostname }}' >> /etc/hosts
      # On the first node admin.conf has no rights until the endpoint, which kube-vip provides, answers.
      - "test ! -f /run/kubeadm/kubeadm.yaml || sed -i 's|{path: /etc/kubernetes/admin|{path: /etc/kubernetes/super-admin|' /etc/kubernetes/manifests/kube-vip.yaml"
    postKubeadmCommands:
      - sed -i 's|super-admin|admin|' /etc/kubernetes/manifests/kube-vip.yaml
    users:
      - name: capv
        sudo: ALL=(ALL) NOPASSWD:ALL
        sshAuthorizedKeys: ["${VSPHERE_SSH_AUTHORIZED_KEY}"]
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
  name: ${CLUSTER_NAME}-control-plane
spec:
  template:
    spec:
      template: "${VSPHERE_TEMPLATE}"
      datacenter: "${VSPHERE_DATACENTER}"
      datastore: "${VSPHERE_DATASTORE}"
      folder: "${VSPHERE_FOLDER}"
      resourcePool: "${VSPHERE_RESOURCE_POOL}"
      numCPUs: 2
      memoryMiB: 8192
      diskGiB: 25
      cloneMode: fullClone
      network:
        devices:
          - networkName: "${VSPHERE_NETWORK}"
            dhcp4: true
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: ${CLUSTER_NAME}
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: "${CLUSTER_NAME}-workers"}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: "${CLUSTER_NAME}-workers"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  template:
    spec:
      template: "${VSPHERE_TEMPLATE}"
      datacenter: "${VSPHERE_DATACENTER}"
      datastore: "${VSPHERE_DATASTORE}"
      folder: "${VSPHERE_FOLDER}"
      resourcePool: "${VSPHERE_RESOURCE_POOL}"
      numCPUs: 2
      memoryMiB: 8192
      diskGiB: 25
      cloneMode: fullClone
      network:
        devices:
          - networkName: "${VSPHERE_NETWORK}"
            dhcp4: true
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  template:
    spec:
      preKubeadmCommands:
        - hostnamectl set-hostname '{{ local_hostname }}'
        - echo '127.0.0.1 {{ local_hostname }}' >> /etc/hosts
      users:
        - name: capv
          sudo: ALL=(ALL) NOPASSWD:ALL
          sshAuthorizedKeys: ["${VSPHERE_SSH_AUTHORIZED_KEY}"]
      joinConfiguration:
        nodeRegistration:
          name: '{{ local_hostname }}'
          kubeletExtraArgs:
            - {name: cloud-provider, value: external}
