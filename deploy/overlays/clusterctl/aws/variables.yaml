apiVersion: apps/v1
kind: Deployment
metadata:
  name: capa-controller-manager
  namespace: capa-system
spec:
  template:
    metadata:
      annotations:
        iam.amazonaws.com/role: ${AWS_CONTROLLER_IAM_ROLE:=""}
    spec:
      affinity:
        nodeAffinity:
          # The control plane's instance profile is the one that may manage clusters.
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 10
              preference:
                matchExpressions:
                  - key: ${K8S_CP_LABEL:=node-role.kubernetes.io/control-plane}
                    operator: Exists
      containers:
        - name: manager
          args:
            - --leader-elect
            - --feature-gates=AlternativeGCStrategy=${ALTERNATIVE_GC_STRATEGY:=false}
            - --feature-gates=AutoControllerIdentityCreator=${AUTO_CONTROLLER_IDENTITY_CREATOR:=true}
            - --feature-gates=BootstrapFormatIgnition=${EXP_BOOTSTRAP_FORMAT_IGNITION:=false}
            - --feature-gates=EKS=${CAPA_EKS:=true}
            - --feature-gates=EKSAllowAddRoles=${CAPA_EKS_ADD_ROLES:=false}
            - --feature-gates=EKSEnableIAM=${CAPA_EKS_IAM:=false}
            - --feature-gates=EKSFargate=${EXP_EKS_FARGATE:=false}
            - --feature-gates=EventBridgeInstanceState=${EVENT_BRIDGE_INSTANCE_STATE:=false}
            - --feature-gates=ExternalResourceGC=${EXTERNAL_RESOURCE_GC:=true}
            - --feature-gates=MachinePool=${EXP_MACHINE_POOL:=false}
            - --feature-gates=MachinePoolMachines=${EXP_MACHINE_POOL_MACHINES:=false}
            - --feature-gates=ROSA=${EXP_ROSA:=false}
            - --feature-gates=TagUnmanagedNetworkResources=${TAG_UNMANAGED_NETWORK_RESOURCES:=true}
            - --v=${CAPA_LOGLEVEL:=0}
            - --diagnostics-address=${CAPA_DIAGNOSTICS_ADDRESS:=:8443}
            - --insecure-diagnostics=${CAPA_INSECURE_DIAGNOSTICS:=false}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capa-controller-manager
  namespace: capa-system
  annotations:
    eks.amazonaws.com/role-arn: ${AWS_CONTROLLER_IAM_ROLE:=""}
