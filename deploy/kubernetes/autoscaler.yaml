# Scales on plymill_open_units, which is plymill_queued_units + plymill_leased_units. Queued units
# alone would fall to zero while every worker is busy. docs/deploy.md says how to serve the metric.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: workers
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: workers }
  minReplicas: 1
  maxReplicas: 50
  metrics:
    - type: External
      external:
        metric: { name: plymill_open_units }
        # Two units for each of a worker's four threads.
        target: { type: AverageValue, averageValue: "8" }
  behavior:
    scaleDown: { stabilizationWindowSeconds: 120 }
