apiVersion: v1
kind: Service
metadata:
  name: webhook-service
spec:
  ports:
    - {port: 443, targetPort: webhook-server}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: selfsigned-issuer
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: serving-cert
