# Publishes the page and the API over TLS. Name it under `components` in the kustomization that you
# apply, put your host in ingress.yaml, and:
#   kubectl create secret tls orthoserve-tls --cert certificate.pem --key key.pem
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [ingress.yaml]
