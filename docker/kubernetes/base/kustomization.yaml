apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, scaling.yaml]
# Put your registry in newName. The GPU overlay keeps that name, and sets its own tag.
images: [{name: orthoserve, newName: orthoserve, newTag: 0.3.0-cpu}]
