# The cameras for skelwatch-camera --config. docs/connecting.md has the settings.
# ${NAME} is taken from the environment, so that this file need hold no password.
cameras:
  hall: rtsp://viewer:${HALL_PASSWORD}@192.0.2.10/stream2
  yard:
    source: rtsp://192.0.2.20:8554/yard
    people: 4
