# The cluster of `make demo`. Without a registry, crates/dev/src/demo/manifests.rs adds
# the names of the locally built images.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerCluster
metadata:
  name: ${NAME}
spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachineTemplate
metadata:
  name: ${NAME}
spec:
  template:
    spec:
      customImage: ${NODE_IMAGE}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ${NAME}-workers
spec:
  template:
    spec:
      files:
        - {path: /usr/local/bin/pod-network, permissions: "0755", encoding: base64, content: "${POD_NETWORK}"}
      preKubeadmCommands: [/usr/local/bin/pod-network]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${NAME}-control-plane
spec:
  version: ${VERSION}
  replicas: 1
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: "${NAME}"}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        certSANs: [localhost, 127.0.0.1]
    files:
      - {path: /usr/local/bin/pod-network, permissions: "0755", encoding: base64, content: "${POD_NETWORK}"}
    preKubeadmCommands: [/usr/local/bin/pod-network]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${NAME}
spec:
  clusterNetwork:
    pods:
      cidrBlocks: [10.244.0.0/16]
    services:
      cidrBlocks: [10.96.0.0/16]
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerCluster, name: "${NAME}"}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: "${NAME}-control-plane"}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: ${NAME}-workers
spec:
  clusterName: ${NAME}
  replicas: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: ${NAME}
  template:
    spec:
      clusterName: ${NAME}
      version: ${VERSION}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: "${NAME}-workers"}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: "${NAME}"}
