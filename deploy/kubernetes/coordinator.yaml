apiVersion: v1
kind: Service
metadata:
  name: coordinator
spec:
  selector:
    app.kubernetes.io/name: plymill-coordinator
  ports:
    - { name: grpc, port: 7450, targetPort: grpc }
    - { name: web, port: 7451, targetPort: web }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: coordinator
spec:
  # A store has one coordinator. Workers and clients wait while it restarts.
  replicas: 1
  serviceName: coordinator
  selector:
    matchLabels:
      app.kubernetes.io/name: plymill-coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: plymill-coordinator
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: coordinator
          image: plymill
          args:
            - coordinator
            - --data=/data/store
            - --credentials=/credentials
            - --listen=0.0.0.0:7450
            - --web=0.0.0.0:7451
            - --log-format=json
          ports:
            - { name: grpc, containerPort: 7450 }
            - { name: web, containerPort: 7451 }
          # The kubelet's gRPC probe cannot speak TLS, so the probes ask the web port.
          startupProbe:
            httpGet: { scheme: HTTPS, port: web, path: /healthz }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { scheme: HTTPS, port: web, path: /healthz }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { scheme: HTTPS, port: web, path: /healthz }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: credentials, mountPath: /credentials, readOnly: true }
            # For files that are uploaded through the web pages.
            - { name: uploads, mountPath: /tmp }
      volumes:
        - { name: uploads, emptyDir: {} }
        - name: credentials
          secret: { secretName: coordinator-credentials, defaultMode: 0440 }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
