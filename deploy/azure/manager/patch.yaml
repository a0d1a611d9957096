apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller-manager
spec:
  template:
    metadata:
      labels:
        azure.workload.identity/use: "true"
    spec:
      serviceAccountName: capz-manager
      containers:
        - name: manager
          env:
            - name: AZURE_SUBSCRIPTION_ID
              valueFrom:
                secretKeyRef: {name: capz-manager-bootstrap-credentials, key: subscription-id, optional: true}
          volumeMounts:
            - {name: azure-identity-token, mountPath: /var/run/secrets/azure/tokens, readOnly: true}
      volumes:
        - name: cert
          secret: {secretName: capz-webhook-service-cert}
        - name: azure-identity-token
          projected:
            sources:
              - serviceAccountToken: {audience: "api://AzureADTokenExchange", path: azure-identity-token}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: serving-cert
spec:
  secretName: capz-webhook-service-cert
  issuerRef: {kind: Issuer, name: capz-selfsigned-issuer}
  # As the Go provider's, so that a swap does not have the certificate issued again.
  dnsNames:
    - capz-webhook-service.capz-system.svc
    - capz-webhook-service.capz-system.svc.cluster.local
