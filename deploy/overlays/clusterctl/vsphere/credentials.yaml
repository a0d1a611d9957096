apiVersion: v1
kind: Secret
metadata:
  name: capv-manager-bootstrap-credentials
  namespace: capv-system
stringData:
  # Block scalars keep quotes and colons as they are.
  credentials.yaml: |
    username: |-
      ${VSPHERE_USERNAME}
    password: |-
      ${VSPHERE_PASSWORD}
