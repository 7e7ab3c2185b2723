# Required: an image built from the Dockerfile, such as registry.example.com/skelwatch:v0.1.0.
image: ""
imagePullSecrets: []

# Required, unless allowUnauthenticated is set: a Secret whose key "tokens" is the file for --tokens.
tokensSecret: ""
# Lets anything that can reach the Service stream, watch and administer.
allowUnauthenticated: false
# A Secret of type kubernetes.io/tls. It turns TLS on for gRPC and HTTP.
tlsSecret: ""

# skelwatchd's configuration file: any of its flags, and its webhooks. Set `public-url`, or the links in alarms lead to
# the pod. It becomes a ConfigMap, so write a webhook's secrets as ${NAME}, and give them in env.
settings: {}
# More environment and volumes, for settings that are secret and for a model file.
env: []
volumes: []
volumeMounts: []

# Without a URL, one replica keeps its state on a volume. With one, any number share that cluster.
nats:
  url: ""
  # Copies of each record.
  replicas: 3
  # A Secret whose key "nats.creds" is a NATS credentials file.
  credentialsSecret: ""
storage:
  size: 10Gi
  className: ""

replicas: 1
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  # Of the CPU request. The rest is room for the cameras of a replica that dies.
  cpuPercent: 50

# The server takes its memory budget from the limit, and refuses work rather than pass it.
resources:
  requests: {cpu: "1", memory: 512Mi}
  limits: {memory: 2Gi}
nodeSelector: {}
tolerations: []

# A ServiceMonitor and the alert rules, for the Prometheus Operator.
monitoring:
  enabled: false
  # The labels by which your Prometheus selects them.
  labels: {}
  # Required with tokensSecret: a Secret whose key "token" is a token with the right to watch.
  tokenSecret: ""
  # The ServiceMonitor's tlsConfig, for use with tlsSecret.
  tlsConfig: {}
