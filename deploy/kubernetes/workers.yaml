apiVersion: apps/v1
kind: Deployment
metadata:
  name: workers
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: plymill-worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: plymill-worker
    spec:
      automountServiceAccountToken: false
      # On SIGTERM a worker hands its units back and exits.
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        # A worker serves no port, so it has no probes. The coordinator takes a hung worker's units away.
        - name: worker
          image: plymill
          args:
            - worker
            - --server=https://coordinator.plymill.svc:7450
            - --ca=/credentials/ca.pem
            - --token-file=/credentials/worker.token
            - --log-format=json
          # The threads and the search table follow these limits.
          resources:
            limits: { cpu: "4", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: credentials, mountPath: /credentials, readOnly: true }
      volumes:
        - name: credentials
          secret: { secretName: worker-credentials, defaultMode: 0440 }
