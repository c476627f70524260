apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
# The name is a pattern, so that it matches whatever the base has called the image.
images: [{name: ".*", newTag: 0.3.0-cuda}]
patches:
  - path: deployment.yaml
  # Use of the CPU says nothing of a GPU's load, and each replica needs a card.
  - patch: |
      $patch: delete
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: orthoserve}
