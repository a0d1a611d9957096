apiVersion: v1
kind: Secret
metadata:
  name: capz-manager-bootstrap-credentials
  namespace: capz-system
data:
  subscription-id: ${AZURE_SUBSCRIPTION_ID_B64:=""}
