{{- if not (or .Values.tokensSecret .Values.allowUnauthenticated) }}
{{- fail "set tokensSecret, or else allowUnauthenticated=true" }}
{{- end }}
{{- if and (or .Values.autoscaling.enabled (gt (int .Values.replicas) 1)) (not .Values.nats.url) }}
{{- fail "more than one replica needs nats.url: each would keep its own events and calibrations" }}
{{- end }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.tlsSecret) }}
{{- $secrets := dict "tokens" .Values.tokensSecret "tls" .Values.tlsSecret "nats" .Values.nats.credentialsSecret }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "skelwatch.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    {{- if .Values.nats.url }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- else }}
    # Two servers must never have the same state folder open.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "skelwatch.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "skelwatch.labels" . | nindent 8 }}
      annotations:
        checksum/settings: {{ toYaml .Values.settings | sha256sum | quote }}
    spec:
      automountServiceAccountToken: false
      # Service links would put SKELWATCH_ variables among the server's settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "skelwatch.labels" . | nindent 14 }}
      containers:
        - name: skelwatchd
          image: {{ required "set image to one built from the Dockerfile" .Values.image | quote }}
          args:
            - --config=/etc/skelwatch/settings/config.yaml
            - --listen=:7420
            - --http=:7421
            - --log-format=json
            {{- if .Values.tokensSecret }}
            - --tokens=/etc/skelwatch/tokens/tokens
            {{- else }}
            - --allow-unauthenticated
            {{- end }}
            {{- if .Values.tlsSecret }}
            - --tls-cert=/etc/skelwatch/tls/tls.crt
            - --tls-key=/etc/skelwatch/tls/tls.key
            {{- end }}
            {{- if .Values.nats.url }}
            - {{ printf "--nats-url=%s" .Values.nats.url | quote }}
            - --nats-replicas={{ .Values.nats.replicas }}
            # Time for proxies to see that it is no longer ready, before its cameras are sent away.
            - --drain-delay=5s
            {{- else }}
            - --state-dir=/var/lib/skelwatch
            {{- end }}
            {{- if .Values.nats.credentialsSecret }}
            - --nats-credentials=/etc/skelwatch/nats/nats.creds
            {{- end }}
          env: {{ toJson .Values.env }}
          ports:
            - {name: grpc, containerPort: 7420}
            - {name: http, containerPort: 7421}
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 1
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/skelwatch/settings}
            {{- range $name, $secret := $secrets }}
            {{- if $secret }}
            - {name: {{ $name }}, mountPath: /etc/skelwatch/{{ $name }}}
            {{- end }}
            {{- end }}
            {{- if not .Values.nats.url }}
            - {name: state, mountPath: /var/lib/skelwatch}
            {{- end }}
            {{- range .Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: settings, configMap: {name: {{ include "skelwatch.name" . }}}}
        {{- range $name, $secret := $secrets }}
        {{- if $secret }}
        - {name: {{ $name }}, secret: {secretName: {{ quote $secret }}}}
        {{- end }}
        {{- end }}
        {{- if not .Values.nats.url }}
        - {name: state, persistentVolumeClaim: {claimName: {{ include "skelwatch.name" . }}}}
        {{- end }}
        {{- range .Values.volumes }}
        - {{ toJson . }}
        {{- end }}
