# The cluster of `make demo PROVIDER=vsphere`. Simulated VMs do not boot, so it has no control
# plane, and its workers get bootstrap data that nothing will run.
apiVersion: v1
kind: Secret
metadata:
  name: demo-vcenter
stringData:
  username: ${USER}
  password: ${PASSWORD}
---
apiVersion: v1
kind: Secret
metadata:
  name: demo-bootstrap
stringData:
  value: "#cloud-config\n"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereCluster
metadata:
  name: demo
spec:
  server: "${SERVER}"
  thumbprint: "${THUMBPRINT}"
  identityRef: {kind: Secret, name: demo-vcenter}
  controlPlaneEndpoint: {host: demo.invalid, port: 6443}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  name: demo
spec:
  template:
    spec:
      template: ${TEMPLATE}
      cloneMode: fullClone
      numCPUs: 4
      memoryMiB: 8192
      diskGiB: 25
      network:
        devices:
          - {networkName: VM Network, dhcp4: true}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: demo
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereCluster, name: demo}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: demo-workers
spec:
  clusterName: demo
  replicas: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: demo
  template:
    spec:
      clusterName: demo
      version: v1.34.3
      bootstrap: {dataSecretName: demo-bootstrap}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: demo}
