apiVersion: v1
kind: Secret
metadata:
  name: aso-controller-settings
  namespace: azureserviceoperator-system
stringData:
  # ASO has no credentials of its own: each object names a Secret.
  AZURE_CLIENT_ID: ""
  AZURE_SUBSCRIPTION_ID: ""
  AZURE_TENANT_ID: ""
  AZURE_AUTHORITY_HOST: ${AZURE_AUTHORITY_HOST:=""}
  AZURE_RESOURCE_MANAGER_AUDIENCE: ${AZURE_RESOURCE_MANAGER_AUDIENCE:=""}
  AZURE_RESOURCE_MANAGER_ENDPOINT: ${AZURE_RESOURCE_MANAGER_ENDPOINT:=""}
  AZURE_SYNC_PERIOD: ${AZURE_SYNC_PERIOD:=""}
---
# `migrate-aso-crds` removes these when they are empty and store a version that ASO has dropped.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capz-aso-migration-role
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - fleetsmembers.containerservice.azure.com
      - managedclusters.containerservice.azure.com
      - managedclustersagentpools.containerservice.azure.com
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capz-aso-migration-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: capz-aso-migration-role}
subjects:
  - {kind: ServiceAccount, name: azureserviceoperator-default, namespace: azureserviceoperator-system}
