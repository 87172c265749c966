# Scans a list of images in four shards, one pod each, and merges their reports. restricted-v2 admits both Jobs.
#
#   oc create secret generic uidready-auth --from-file=config.json=auth.json    # if the registries need a login
#   oc apply -f indexed-job.yaml
#   oc get job uidready-scan --watch                                            # until it has ended
#   oc patch job uidready-merge -p '{"spec":{"suspend":false}}'
#   oc logs -f job/uidready-merge
#
# Put your images in the ConfigMap, and in both Jobs the name under which you pushed the uidready image.
# For another number of shards, change completions, --shard and the merge's list of files.
apiVersion: v1
kind: ConfigMap
metadata:
  name: uidready-images
data:
  images.txt: |
    quay.io/shop/web:1.4
    quay.io/shop/worker:2.0
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: uidready-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: uidready-scan
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard with an unreadable image writes its report and exits with 2. It is tried once more, and stops no other.
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: scan
          image: uidready
          args:
            - scan
            - --images-from=/images/images.txt
            - --shard=$(SHARD)/4
            - --output=/reports/shard-$(SHARD).json
            - --cache-dir=/tmp/cache
            - --fail-on=never
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - {name: DOCKER_CONFIG, value: /auth}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: images, mountPath: /images}
            - {name: auth, mountPath: /auth}
            - {name: reports, mountPath: /reports}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: images, configMap: {name: uidready-images}}
        - {name: auth, secret: {secretName: uidready-auth, optional: true}}
        - {name: reports, persistentVolumeClaim: {claimName: uidready-reports}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: uidready-merge
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: merge
          image: uidready
          args:
            - report
            - /reports/shard-0.json
            - /reports/shard-1.json
            - /reports/shard-2.json
            - /reports/shard-3.json
            - --output=/reports/fleet.json
            - --output=/reports/fleet.html
            - --fail-on=never
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: reports, mountPath: /reports}
      volumes:
        - {name: reports, persistentVolumeClaim: {claimName: uidready-reports}}
