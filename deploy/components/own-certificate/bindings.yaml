# The words in capitals are replaced by the provider's own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: PREFIX-certificate-rolebinding
  labels:
    capstan.dev/certificate: own
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: PREFIX-certificate-role}
subjects:
  - {kind: ServiceAccount, name: ACCOUNT, namespace: NAMESPACE}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: PREFIX-certificate-rolebinding
  namespace: NAMESPACE
  labels:
    capstan.dev/certificate: own
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: PREFIX-certificate-role}
subjects:
  - {kind: ServiceAccount, name: ACCOUNT, namespace: NAMESPACE}
