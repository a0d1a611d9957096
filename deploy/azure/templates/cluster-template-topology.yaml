# A cluster of a ClusterClass. Install the providers with CLUSTER_TOPOLOGY=true.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  clusterNetwork:
    pods:
      cidrBlocks: ["${POD_CIDR:=192.168.0.0/16}"]
  topology:
    classRef: {name: azure}
    version: ${KUBERNETES_VERSION}
    controlPlane:
      replicas: ${CONTROL_PLANE_MACHINE_COUNT}
    workers:
      machineDeployments:
        - name: workers
          class: worker
          replicas: ${WORKER_MACHINE_COUNT}
    variables:
      - {name: location, value: "${AZURE_LOCATION}"}
      - {name: subscriptionID, value: "${AZURE_SUBSCRIPTION_ID}"}
      - {name: identity, value: "${CLUSTER_IDENTITY_NAME}"}
      - {name: nodeIdentity, value: "azure:///subscriptions/${AZURE_SUBSCRIPTION_ID}/resourceGroups/${CI_RG}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/${USER_IDENTITY:=cloud-provider-user-identity}"}
      - {name: controlPlaneMachineType, value: "${AZURE_CONTROL_PLANE_MACHINE_TYPE:=Standard_D2s_v3}"}
      - {name: workerMachineType, value: "${AZURE_NODE_MACHINE_TYPE:=Standard_D2s_v3}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: ${CLUSTER_IDENTITY_NAME}
  labels:
    clusterctl.cluster.x-k8s.io/move-hierarchy: "true"
spec:
  type: ${CLUSTER_IDENTITY_TYPE:=WorkloadIdentity}
  tenantID: ${AZURE_TENANT_ID}
  clientID: ${AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY}
  allowedNamespaces:
    list: ["${NAMESPACE}"]
