{{- if .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "skelwatch.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "skelwatch.labels" . | nindent 6 }}
  endpoints:
    - port: http
      {{- if .Values.tlsSecret }}
      scheme: https
      tlsConfig: {{ toJson .Values.monitoring.tlsConfig }}
      {{- end }}
      {{- if .Values.tokensSecret }}
      authorization:
        credentials:
          name: {{ required "/metrics needs a token: set monitoring.tokenSecret" .Values.monitoring.tokenSecret | quote }}
          key: token
      {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "skelwatch.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "rules.yml" | nindent 2 }}
{{- end }}
