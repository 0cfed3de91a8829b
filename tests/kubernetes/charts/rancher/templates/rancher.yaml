apiVersion: v1
kind: Secret
metadata:
  name: bootstrap-secret
data:
  bootstrapPassword: {{ .Values.bootstrapPassword | b64enc }}
---
# Helm waits for this pod. A bare one, because no controller runs here to give a Deployment any.
apiVersion: v1
kind: Pod
metadata:
  name: rancher-{{ .Release.Revision }}
spec:
  containers:
    - name: rancher
      image: rancher:{{ .Chart.Version }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: rancher
spec:
  rules:
    - host: {{ .Values.hostname }}
  tls:
    - secretName: {{ .Values.ingress.tls.secretName | default "tls-rancher-ingress" }}
{{- if ne .Values.ingress.tls.source "secret" }}
---
# Cannot be installed until cert-manager is.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: rancher
{{- end }}
