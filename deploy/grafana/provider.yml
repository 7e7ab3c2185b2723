apiVersion: 1
providers:
  - name: skelwatch
    type: file
    options:
      path: /etc/grafana/dashboards
