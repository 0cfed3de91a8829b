# Helm waits for this job after it has deleted the rest.
apiVersion: batch/v1
kind: Job
metadata:
  name: rancher-post-delete
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: rancher-post-delete
          image: shell
          env:
            - name: IGNORETIMEOUTERROR
              value: {{ .Values.postDelete.ignoreTimeoutError | quote }}
