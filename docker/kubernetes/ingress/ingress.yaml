apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: orthoserve
  # For an nginx controller, which would otherwise refuse large images and write the others to its
  # disk. Give any other controller the same settings.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 256m
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "70"
spec:
  tls: [{hosts: [orthoserve.hospital.example], secretName: orthoserve-tls}]
  rules:
    - host: orthoserve.hospital.example
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: orthoserve, port: {name: http}}}
