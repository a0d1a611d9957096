apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller-manager
spec:
  template:
    spec:
      serviceAccountName: capv-manager
      containers:
        - name: manager
          volumeMounts:
            - {name: credentials, mountPath: /etc/capv, readOnly: true}
      volumes:
        - name: cert
          secret: {secretName: capv-webhook-service-cert}
        - name: credentials
          secret: {secretName: capv-manager-bootstrap-credentials, optional: true}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: serving-cert
spec:
  secretName: capv-webhook-service-cert
  issuerRef: {kind: Issuer, name: capv-selfsigned-issuer}
  # As the Go provider's, so that a swap does not have the certificate issued again.
  dnsNames:
    - capv-webhook-service.capv-system.svc
    - capv-webhook-service.capv-system.svc.cluster.local
