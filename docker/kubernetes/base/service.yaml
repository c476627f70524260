apiVersion: v1
kind: Service
metadata:
  name: orthoserve
spec:
  selector: {app: orthoserve}
  ports: [{name: http, port: 8000, targetPort: http}]
