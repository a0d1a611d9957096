apiVersion: v1
kind: Service
metadata:
  name: metrics-service
spec:
  ports:
    - {port: 8080, targetPort: metrics}
