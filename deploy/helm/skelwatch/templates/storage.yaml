{{- if not .Values.nats.url }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "skelwatch.metadata" . | nindent 2 }}
  annotations:
    # Events and calibrations outlast an uninstall.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.storage.size }}}
{{- end }}
