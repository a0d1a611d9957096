# Simulated instances do not boot, so it has no control plane.
apiVersion: v1
kind: Secret
metadata: {name: bootstrap}
stringData: {value: "#cloud-config\n"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata: {name: swap}
spec:
  region: us-east-1
  sshKeyName: ""
  additionalTags: {team: blue}
  controlPlaneLoadBalancer: {loadBalancerType: nlb}
  network:
    vpc: {availabilityZoneUsageLimit: 2}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      instanceType: t3.large
      iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
      rootVolume: {size: 20}
      cloudInit: {insecureSkipSecretsManager: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata: {name: pool}
spec:
  minSize: 1
  maxSize: 5
  awsLaunchTemplate:
    instanceType: t3.large
    iamInstanceProfile: nodes.cluster-api-provider-aws.sigs.k8s.io
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: swap}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: swap}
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
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: workers}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata: {name: pool}
spec:
  clusterName: swap
  replicas: 1
  template:
    spec:
      clusterName: swap
      version: v1.34.3
      bootstrap: {dataSecretName: bootstrap}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: pool}
