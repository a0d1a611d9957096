apiVersion: apps/v1
kind: Deployment
metadata:
  name: capv-controller-manager
  namespace: capv-system
spec:
  template:
    spec:
      containers:
        - name: manager
          args:
            - --leader-elect
            - --diagnostics-address=${CAPI_DIAGNOSTICS_ADDRESS:=:8443}
            - --insecure-diagnostics=${CAPI_INSECURE_DIAGNOSTICS:=false}
            - --feature-gates=MultiNetworks=${EXP_MULTI_NETWORKS:=false}
            - --feature-gates=NamespaceScopedZones=${EXP_NAMESPACE_SCOPED_ZONES:=false}
            - --feature-gates=NodeAntiAffinity=${EXP_NODE_ANTI_AFFINITY:=false}
            - --feature-gates=NodeAutoPlacement=${EXP_NODE_AUTO_PLACEMENT:=false}
