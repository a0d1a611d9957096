apiVersion: apps/v1
kind: Deployment
metadata:
  name: capz-controller-manager
  namespace: capz-system
spec:
  template:
    spec:
      containers:
        - name: manager
          args:
            - --leader-elect
            - --diagnostics-address=${CAPZ_DIAGNOSTICS_ADDRESS:=:8443}
            - --insecure-diagnostics=${CAPZ_INSECURE_DIAGNOSTICS:=false}
            - --feature-gates=AKSResourceHealth=${EXP_AKS_RESOURCE_HEALTH:=false}
            - --feature-gates=APIServerILB=${EXP_APISERVER_ILB:=false}
            - --feature-gates=ASOAPI=${EXP_ASO_API:=true}
            - --feature-gates=EdgeZone=${EXP_EDGEZONE:=false}
            - --feature-gates=MachinePool=${EXP_MACHINE_POOL:=true}
            - --feature-gates=SkipMachinePoolModelReconciliation=${EXP_SKIP_MACHINE_POOL_MODEL_RECONCILIATION:=false}
          env:
            - name: AZURE_AUTHORITY_HOST
              value: ${AZURE_AUTHORITY_HOST:=""}
            - name: AZURE_RESOURCE_MANAGER_ENDPOINT
              value: ${AZURE_RESOURCE_MANAGER_ENDPOINT:=""}
            - name: AZURE_RESOURCE_MANAGER_AUDIENCE
              value: ${AZURE_RESOURCE_MANAGER_AUDIENCE:=""}
