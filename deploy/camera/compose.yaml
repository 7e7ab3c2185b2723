# Adds the cameras in cameras.yaml to the server's Compose project:
#   GRAFANA_PASSWORD=... HALL_PASSWORD=... docker compose -f deploy/compose/compose.yaml -f deploy/camera/compose.yaml up
# Compose takes the paths below from the first file's folder.
services:
  camera:
    build:
      context: ../../api/python
      dockerfile: ../../deploy/camera/Dockerfile
    command: [--config, /etc/skelwatch/cameras.yaml, --server, "skelwatch:7420"]
    # These come from the shell. List here each variable that cameras.yaml names.
    environment: [HALL_PASSWORD, SKELWATCH_TOKEN]
    volumes: ["../camera/cameras.yaml:/etc/skelwatch/cameras.yaml:ro"]
    depends_on: [skelwatch]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    restart: unless-stopped
