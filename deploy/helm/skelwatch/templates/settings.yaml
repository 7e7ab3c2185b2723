apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "skelwatch.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml .Values.settings | nindent 4 }}
