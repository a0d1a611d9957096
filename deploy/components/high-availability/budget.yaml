apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: controller-manager
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
