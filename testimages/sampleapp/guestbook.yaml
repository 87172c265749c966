apiVersion: v1
kind: ConfigMap
metadata:
  name: guestbook
data:
  settings.sh: |
    SITE=/opt/guestbook/site
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: guestbook
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: guestbook
spec:
  selector:
    matchLabels: {app: guestbook}
  template:
    metadata:
      labels: {app: guestbook}
    spec:
      securityContext:
        runAsUser: 1500
        runAsGroup: 1500
        fsGroup: 1500
      initContainers:
        - name: volume-permissions
          image: registry.example.com/guestbook:1
          command: [sh, -c, "chown -R 1500:1500 /data"]
          securityContext:
            runAsUser: 0
          volumeMounts:
            - {name: data, mountPath: /data}
      containers:
        - name: web
          image: registry.example.com/guestbook:1
          env:
            - {name: GREETING, value: welcome}
          ports:
            - containerPort: 8080
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /etc/guestbook}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: guestbook}}
        - {name: settings, configMap: {name: guestbook}}
