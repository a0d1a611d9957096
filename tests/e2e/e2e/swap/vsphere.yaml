# Simulated VMs do not boot, so it has no control plane.
apiVersion: v1
kind: Secret
metadata: {name: bootstrap}
stringData: {value: "#cloud-config\n"}
---
apiVersion: v1
kind: Secret
metadata: {name: vcenter}
stringData: {username: capstan@vsphere.local, password: simulated}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereCluster
metadata: {name: swap}
spec:
  server: "SERVER"
  thumbprint: "THUMBPRINT"
  identityRef: {kind: Secret, name: vcenter}
  controlPlaneEndpoint: {host: 127.0.0.1, port: 1}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      datacenter: DC0
      template: ubuntu
      diskGiB: 20
      network:
        devices: [{networkName: VM Network, dhcp4: true}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: swap}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereCluster, name: swap}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: workers}
spec:
  clusterName: swap
  replicas: 1
  selector:
    matchLabels: {cluster.x-k8s.io/cluster-name: swap}
  template:
    spec:
      clusterName: swap
      version: v1.34.3
      bootstrap: {dataSecretName: bootstrap}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: workers}
