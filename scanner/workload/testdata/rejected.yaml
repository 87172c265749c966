# One workload of each kind, each refused for reasons of its own.
---
# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      serviceAccountName: web
      securityContext: &app
        runAsUser: 1000
        runAsGroup: 1000
      initContainers:
        - {name: first, image: "tools:1"}
        - name: permissions
          image: tools:1
          command: [chown, -R, "1000", /data]
          securityContext: {runAsUser: 0}
        - name: last
          image: tools:1
          securityContext: {runAsUser: 2000}
      containers:
        - name: main
          image: web:1
          env:
            - {name: MODE, value: live}
          securityContext:
            allowPrivilegeEscalation: true
            capabilities: {add: [NET_BIND_SERVICE, CHOWN], drop: [ALL]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata:
      labels: {app: db}
    spec:
      serviceAccountName: db
      securityContext:
        fsGroup: 999
        seLinuxOptions: {level: "s0:c1,c2"}
        sysctls:
          - {name: net.core.somaxconn, value: "4096"}
          - {name: net.ipv4.tcp_syncookies, value: "1"}
      containers:
        - name: db
          image: db:1
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: backups, mountPath: /backups}
      volumes:
        - {name: backups, nfs: {server: files, path: /backups}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata:
      labels: {app: agent}
    spec:
      serviceAccountName: agent
      hostNetwork: true
      hostPID: true
      containers:
        - name: agent
          image: agent:1
          securityContext: {privileged: true}
          ports:
            - {name: dns, containerPort: 53, hostPort: 53, protocol: UDP}
            - {name: dns-tcp, containerPort: 53, hostPort: 53}
            - {containerPort: 9100}
      volumes:
        - {name: logs, hostPath: {path: /var/log}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: cache
spec:
  selector: {matchLabels: {app: cache}}
  template:
    metadata:
      labels: {app: cache}
      annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}
    spec:
      serviceAccountName: cache
      containers:
        - {name: cache, image: "cache:1"}
---
apiVersion: v1
kind: ReplicationController
metadata:
  name: old
spec:
  template:
    metadata:
      labels: {app: old}
    spec:
      serviceAccount: old
      hostIPC: true
      containers:
        - {name: old, image: "old:1"}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  namespace: shop
spec:
  template:
    spec:
      serviceAccountName: db
      restartPolicy: Never
      containers:
        - name: migrate
          image: db:1
          securityContext: {runAsUser: 999, seccompProfile: {type: Localhost, localhostProfile: db.json}}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly
spec:
  schedule: "0 3 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          serviceAccountName: nightly
          restartPolicy: Never
          securityContext: {runAsUser: 65534}
          containers:
            - {name: job, image: "tools:1"}
---
apiVersion: apps.openshift.io/v1
kind: DeploymentConfig
metadata:
  name: legacy
spec:
  template:
    spec:
      serviceAccountName: legacy
      containers:
        - name: main
          image: legacy:1
          env:
            - {name: MODE, value: live}
          securityContext: {runAsUser: 0}
        - {name: helper, image: "tools:1"}
---
apiVersion: v1
kind: Pod
metadata:
  name: debug
spec:
  serviceAccountName: debug
  containers:
    - name: shell
      image: tools:1
      securityContext:
        capabilities: {add: [SYS_PTRACE]}
