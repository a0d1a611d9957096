apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller-manager
spec:
  template:
    spec:
      # The manager needs up to 8 s to finish the webhook requests in progress.
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
      containers:
        - name: manager
          image: manager
          imagePullPolicy: IfNotPresent
          args: [--leader-elect]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          ports:
            - {name: webhook-server, containerPort: 9443}
            - {name: healthz, containerPort: 9440}
            - {name: metrics, containerPort: 8443}
          readinessProbe:
            httpGet: {path: /readyz, port: healthz}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: healthz}
            timeoutSeconds: 5
            failureThreshold: 6
          # No limits: memory grows with the number of machines, and a killed manager helps nobody.
          # The requests fit 1,000 machines at rest (docs/performance.md).
          resources:
            requests: {cpu: 10m, memory: 48Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
