# One server with Prometheus and Grafana, published on this machine's loopback only:
#   GRAFANA_PASSWORD=... docker compose -f deploy/compose/compose.yaml up
name: skelwatch

services:
  skelwatch:
    build: ../..
    environment:
      SKELWATCH_LISTEN: ":7420"
      SKELWATCH_HTTP: ":7421"
      SKELWATCH_LOG_FORMAT: json
      # Where the links in alarms lead.
      SKELWATCH_PUBLIC_URL: http://localhost:7421
      # Before publishing a port beyond 127.0.0.1, replace this with SKELWATCH_TOKENS.
      SKELWATCH_ALLOW_UNAUTHENTICATED: "true"
    ports: ["127.0.0.1:7420:7420", "127.0.0.1:7421:7421"]
    volumes: ["state:/var/lib/skelwatch"]
    # The server takes its memory budget from this limit.
    mem_limit: 2g
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 40s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/rules.yml:/etc/prometheus/rules.yml:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana's admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/skelwatch.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../grafana/datasource.yml:/etc/grafana/provisioning/datasources/skelwatch.yml:ro
      - ../grafana/provider.yml:/etc/grafana/provisioning/dashboards/skelwatch.yml:ro
      - ../grafana/dashboard.json:/etc/grafana/dashboards/skelwatch.json:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped

volumes:
  state:
  prometheus:
  grafana:
