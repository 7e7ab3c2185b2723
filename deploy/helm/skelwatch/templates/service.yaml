apiVersion: v1
kind: Service
metadata:
  {{- include "skelwatch.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "skelwatch.labels" . | nindent 4 }}
  ports:
    - name: grpc
      port: 7420
      targetPort: grpc
      appProtocol: {{ ternary "kubernetes.io/h2c" "https" (empty .Values.tlsSecret) }}
    - name: http
      port: 7421
      targetPort: http
