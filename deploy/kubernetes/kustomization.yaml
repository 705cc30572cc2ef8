apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: plymill
resources:
  - namespace.yaml
  - coordinator.yaml
  - workers.yaml
  - autoscaler.yaml
images:
  # Set newName to the image in your own registry.
  - name: plymill
    newName: registry.example/plymill
    newTag: 0.2.0
