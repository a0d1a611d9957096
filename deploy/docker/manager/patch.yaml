apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller-manager
spec:
  template:
    spec:
      serviceAccountName: capd-manager
      # The engine's socket belongs to root, and to a group that differs from host to host.
      securityContext: {runAsNonRoot: false, runAsUser: 0, runAsGroup: 0}
      containers:
        - name: manager
          volumeMounts:
            - {name: engine, mountPath: /var/run/docker.sock}
      volumes:
        - name: cert
          secret: {secretName: capd-webhook-service-cert}
        - name: engine
          hostPath: {path: /var/run/docker.sock}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: serving-cert
spec:
  secretName: capd-webhook-service-cert
  issuerRef: {kind: Issuer, name: capd-selfsigned-issuer}
  # As the Go provider's, so that a swap does not have the certificate issued again.
  dnsNames:
    - capd-webhook-service.capd-system.svc
    - capd-webhook-service.capd-system.svc.cluster.local
  subject: {organizations: [k8s-sig-cluster-lifecycle]}
