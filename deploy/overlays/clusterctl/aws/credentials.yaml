apiVersion: v1
kind: Secret
metadata:
  name: capa-manager-bootstrap-credentials
  namespace: capa-system
data:
  credentials: ${AWS_B64ENCODED_CREDENTIALS}
