apiVersion: apps/v1
kind: Deployment
metadata:
  name: orthoserve
spec:
  selector:
    matchLabels: {app: orthoserve}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: orthoserve}
    spec:
      automountServiceAccountToken: false
      # Service links would set ORTHOSERVE_PORT to a URL.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 80
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: orthoserve
          image: orthoserve:0.3.0-cpu
          ports: [{name: http, containerPort: 8000}]
          env:
            - {name: ORTHOSERVE_API_KEYS_FILE, value: /run/secrets/orthoserve/api-keys}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # The pod leaves the service before it stops listening.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: secrets, mountPath: /run/secrets/orthoserve, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: orthoserve}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
