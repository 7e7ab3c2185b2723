{{- define "skelwatch.name" -}}
{{ ternary .Release.Name (printf "%s-skelwatch" .Release.Name) (contains "skelwatch" .Release.Name) | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "skelwatch.labels" -}}
app.kubernetes.io/name: skelwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "skelwatch.metadata" -}}
name: {{ include "skelwatch.name" . }}
labels:
  {{- include "skelwatch.labels" . | nindent 2 }}
{{- end }}
