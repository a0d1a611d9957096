apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller-manager
spec:
  template:
    spec:
      serviceAccountName: capa-controller-manager
      # EKS gives a pod's web identity token to this group.
      securityContext: {fsGroup: 1000}
      containers:
        - name: manager
          env:
            - {name: AWS_SHARED_CREDENTIALS_FILE, value: /home/.aws/credentials}
          volumeMounts:
            - {name: credentials, mountPath: /home/.aws, readOnly: true}
      volumes:
        - name: cert
          secret: {secretName: capa-webhook-service-cert}
        - name: credentials
          secret: {secretName: capa-manager-bootstrap-credentials, optional: true}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: serving-cert
spec:
  secretName: capa-webhook-service-cert
  issuerRef: {kind: Issuer, name: capa-selfsigned-issuer}
  # As the Go provider's, so that a swap does not have the certificate issued again.
  dnsNames:
    - capa-webhook-service.capa-system.svc
    - capa-webhook-service.capa-system.svc.cluster.local
