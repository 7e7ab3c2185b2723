# Alerts for the failures that raise no error: the service runs, and somebody goes unwatched.
# A camera may move between replicas, so its series are joined by camera. docs/deployment.md says what to do.
groups:
  - name: skelwatch
    rules:
      # Looks back a day, because a restarted replica no longer lists a camera that did not return.
      - alert: SkelwatchCameraQuiet
        expr: time() - max by (camera) (max_over_time(skelwatch_camera_last_frame_timestamp_seconds[1d])) > 120
        labels: {severity: warning}
        annotations:
          summary: Camera {{ $labels.camera }} has sent no frame for over two minutes.

      - alert: SkelwatchCameraLagging
        expr: max by (camera) (skelwatch_camera_lag_seconds) > 2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Camera {{ $labels.camera }} is scored more than 2 seconds after capture.

      - alert: SkelwatchServerLagging
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(skelwatch_frame_seconds_bucket[5m]))) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes over 100 ms to answer more than 1% of its frames."

      - alert: SkelwatchWarmUpStuck
        expr: max by (camera) (skelwatch_camera_warming_up) == 1
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: Camera {{ $labels.camera }} has been warming up for a day.

      - alert: SkelwatchCameraDrifted
        expr: max by (camera) (skelwatch_camera_drift) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Camera {{ $labels.camera }} no longer sees what it learned as normal.

      - alert: SkelwatchPeopleUnscored
        expr: |
          sum by (camera) (increase(skelwatch_camera_scored_detections_total[15m]))
            / (sum by (camera) (increase(skelwatch_camera_detections_total[15m])) > 1000) < 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most of the people on camera {{ $labels.camera }} get no score.

      - alert: SkelwatchNobodyScored
        expr: max by (camera) (skelwatch_camera_input_problem{code="nobody_scored"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Camera {{ $labels.camera }} sends people, but none of them gets a score."

      - alert: SkelwatchInputUnusable
        expr: max by (camera, code) (skelwatch_camera_input_problem{severity="unusable", code!="nobody_scored"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Camera {{ $labels.camera }} raises no alarms, because of its input: {{ $labels.code }}."

      - alert: SkelwatchInputDegraded
        expr: max by (camera, code) (skelwatch_camera_input_problem{severity="degraded", code!="nobody_scored"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} may miss incidents, because of its input: {{ $labels.code }}."

      - alert: SkelwatchCameraNoisy
        expr: max by (camera) (skelwatch_camera_noisy) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} raises more false alarms than were asked for."

      - alert: SkelwatchClockSkewed
        expr: max by (camera) (abs(skelwatch_camera_clock_skew_seconds)) > 30
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The clock of camera {{ $labels.camera }} is more than 30 seconds from the server's."

      - alert: SkelwatchEventsUndelivered
        expr: max by (destination) (skelwatch_undelivered_events) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Events have been waiting for {{ $labels.destination }} for ten minutes.

      - alert: SkelwatchEventsSetAside
        expr: max by (destination) (skelwatch_set_aside_events) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.destination }} has refused messages for good, and they are set aside."

      - alert: SkelwatchStoreDown
        expr: skelwatch_store_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} scores, but cannot store events or calibrations."

      - alert: SkelwatchStoreDropping
        expr: sum by (instance, kind) (increase(skelwatch_store_dropped_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has dropped records of kind {{ $labels.kind }}."

      # A full store lets its oldest records go as a matter of course. Protected ones go only when nothing else is left.
      - alert: SkelwatchStoreEvicting
        expr: sum by (kind) (increase(skelwatch_store_evicted_total{protected="true"}[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: "The store is out of room, and has lost marked, open or undelivered records of kind {{ $labels.kind }}."

      - alert: SkelwatchOutOfMemory
        expr: sum by (instance) (increase(skelwatch_rejections_total{reason="out_of_memory"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has refused work to stay within its memory budget."

      - alert: SkelwatchRejecting
        expr: sum by (instance, reason) (rate(skelwatch_rejections_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing input: {{ $labels.reason }}."

      - alert: SkelwatchReloadFailed
        expr: skelwatch_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not load its new {{ $labels.what }} and goes on with the old."

      - alert: SkelwatchCamerasUnlabeled
        expr: skelwatch_unlabeled_cameras > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has cameras past --max-camera-labels, which no camera alert covers."

      - alert: SkelwatchDown
        expr: absent(skelwatch_model_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No skelwatchd answers Prometheus.
