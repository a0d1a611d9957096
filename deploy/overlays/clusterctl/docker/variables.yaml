apiVersion: apps/v1
kind: Deployment
metadata:
  name: capd-controller-manager
  namespace: capd-system
spec:
  template:
    spec:
      containers:
        - name: manager
          args:
            - --leader-elect
            - --diagnostics-address=${CAPI_DIAGNOSTICS_ADDRESS:=:8443}
            - --insecure-diagnostics=${CAPI_INSECURE_DIAGNOSTICS:=false}
            - --feature-gates=ClusterTopology=${CLUSTER_TOPOLOGY:=false}
            - --feature-gates=MachinePool=${EXP_MACHINE_POOL:=true}
          env:
            - name: DOCKER_HOST
              value: ${CAPD_DOCKER_HOST:=""}
