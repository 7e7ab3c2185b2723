# promtool test rules deploy/prometheus/rules_test.yml
# Each case has a series that must fire and, where it can, a near miss that must not.
rule_files: [rules.yml]
tests:
  - name: a camera that stops is quiet, and one that moved to another replica is not
    interval: 1m
    input_series:
      - {series: 'skelwatch_camera_last_frame_timestamp_seconds{camera="gone",instance="a"}', values: 0 60 stale}
      - {series: 'skelwatch_camera_last_frame_timestamp_seconds{camera="moved",instance="a"}', values: 0 60x9}
      - {series: 'skelwatch_camera_last_frame_timestamp_seconds{camera="moved",instance="b"}', values: _ _ 120+60x8}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchCameraQuiet", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{camera="gone"}', value: 1}]

  - name: lag that lasts, not a spike
    interval: 1m
    input_series:
      - {series: 'skelwatch_camera_lag_seconds{camera="behind"}', values: 3x10}
      - {series: 'skelwatch_camera_lag_seconds{camera="spike"}', values: 0x8 9 9}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchCameraLagging", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{camera="behind"}', value: 1}]

  - name: a slow replica
    interval: 1m
    input_series:
      - {series: 'skelwatch_frame_seconds_bucket{instance="slow",le="0.1"}', values: 0+90x15}
      - {series: 'skelwatch_frame_seconds_bucket{instance="slow",le="1"}', values: 0+100x15}
      - {series: 'skelwatch_frame_seconds_bucket{instance="slow",le="+Inf"}', values: 0+100x15}
      - {series: 'skelwatch_frame_seconds_bucket{instance="quick",le="0.1"}', values: 0+100x15}
      - {series: 'skelwatch_frame_seconds_bucket{instance="quick",le="1"}', values: 0+100x15}
      - {series: 'skelwatch_frame_seconds_bucket{instance="quick",le="+Inf"}', values: 0+100x15}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchServerLagging", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{instance="slow"}', value: 1}]

  - name: a warm-up that does not end
    interval: 1m
    input_series:
      - {series: 'skelwatch_camera_warming_up{camera="stuck"}', values: 1x1500}
      - {series: 'skelwatch_camera_warming_up{camera="warm"}', values: 1x60 0x1440}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchWarmUpStuck", alertstate="firing"})
        eval_time: 25h
        exp_samples: [{labels: '{camera="stuck"}', value: 1}]

  - name: drift
    interval: 1m
    input_series:
      - {series: 'skelwatch_camera_drift{camera="turned"}', values: 0.8x40}
      - {series: 'skelwatch_camera_drift{camera="steady"}', values: 0.1x40}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchCameraDrifted", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{camera="turned"}', value: 1}]

  - name: people unscored, given enough people to tell
    interval: 1m
    input_series:
      - {series: 'skelwatch_camera_detections_total{camera="flicker"}', values: 0+1000x40}
      - {series: 'skelwatch_camera_scored_detections_total{camera="flicker"}', values: 0+200x40}
      - {series: 'skelwatch_camera_detections_total{camera="fine"}', values: 0+1000x40}
      - {series: 'skelwatch_camera_scored_detections_total{camera="fine"}', values: 0+900x40}
      - {series: 'skelwatch_camera_detections_total{camera="empty"}', values: 0+5x40}
      - {series: 'skelwatch_camera_scored_detections_total{camera="empty"}', values: 0+0x40}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchPeopleUnscored", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{camera="flicker"}', value: 1}]

  - name: events that wait
    interval: 1m
    input_series:
      - {series: 'skelwatch_undelivered_events{destination="mqtt"}', values: 3x15}
      - {series: 'skelwatch_undelivered_events{destination="webhook"}', values: 3x9 0 1x4}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchEventsUndelivered", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{destination="mqtt"}', value: 1}]

  - name: the store is away
    interval: 1m
    input_series:
      - {series: 'skelwatch_store_up{instance="a"}', values: 0x5}
      - {series: 'skelwatch_store_up{instance="b"}', values: 1x5}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchStoreDown", alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - name: records dropped
    interval: 1m
    input_series:
      - {series: 'skelwatch_store_dropped_total{instance="a",kind="event"}', values: 0 0 0 1 1 1}
      - {series: 'skelwatch_store_dropped_total{instance="b",kind="event"}', values: 4x5}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchStoreDropping", alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{instance="a",kind="event"}', value: 1}]

  - name: refusals that go on
    interval: 1m
    input_series:
      - {series: 'skelwatch_rejections_total{instance="a",reason="joint_count"}', values: 0+9x20}
      - {series: 'skelwatch_rejections_total{instance="a",reason="idle"}', values: 0 1x19}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchRejecting", alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{instance="a",reason="joint_count"}', value: 1}]

  - name: a failed reload
    interval: 1m
    input_series:
      - {series: 'skelwatch_reload_failed{what="model"}', values: 1x6}
      - {series: 'skelwatch_reload_failed{what="tokens"}', values: 0x6}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchReloadFailed", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{what="model"}', value: 1}]

  - name: cameras past the cap
    interval: 1m
    input_series:
      - {series: 'skelwatch_unlabeled_cameras{instance="a"}', values: 5x16}
      - {series: 'skelwatch_unlabeled_cameras{instance="b"}', values: 0x16}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchCamerasUnlabeled", alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - name: no server
    interval: 1m
    input_series:
      - {series: 'skelwatch_model_info', values: 1 stale}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchDown", alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{}', value: 1}]

  - name: each input problem fires one alert, and a mended or passing one none
    interval: 1m
    input_series:
      - {series: 'skelwatch_camera_input_problem{camera="blind",code="nobody_scored",severity="degraded"}', values: 1x20}
      - {series: 'skelwatch_camera_input_problem{camera="turned",code="sideways",severity="unusable"}', values: 1x20}
      - {series: 'skelwatch_camera_input_problem{camera="slow",code="slow_frames",severity="degraded"}', values: 1x20}
      - {series: 'skelwatch_camera_input_problem{camera="passing",code="unstable_ids",severity="degraded"}', values: _x15 1x4}
      - {series: 'skelwatch_camera_input_problem{camera="mended",code="joints_at_origin",severity="mended"}', values: 1x20}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchNobodyScored", alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{camera="blind"}', value: 1}]
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchInputUnusable", alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{camera="turned",code="sideways"}', value: 1}]
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchInputDegraded", alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{camera="slow",code="slow_frames"}', value: 1}]

  - name: a noisy camera
    interval: 1m
    input_series:
      - {series: 'skelwatch_camera_noisy{camera="busy"}', values: 1x40}
      - {series: 'skelwatch_camera_noisy{camera="settled"}', values: 1x20 0x20}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchCameraNoisy", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{camera="busy"}', value: 1}]

  - name: a clock that is ahead or behind
    interval: 1m
    input_series:
      - {series: 'skelwatch_camera_clock_skew_seconds{camera="ahead"}', values: 3600x12}
      - {series: 'skelwatch_camera_clock_skew_seconds{camera="behind",instance="a"}', values: -3600x12}
      - {series: 'skelwatch_camera_clock_skew_seconds{camera="behind",instance="b"}', values: 0x12}
      - {series: 'skelwatch_camera_clock_skew_seconds{camera="close"}', values: -2x12}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchClockSkewed", alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{camera="ahead"}', value: 1}, {labels: '{camera="behind"}', value: 1}]

  - name: messages set aside, until they are resent
    interval: 1m
    input_series:
      - {series: 'skelwatch_set_aside_events{destination="slack"}', values: 0 2 2}
      - {series: 'skelwatch_set_aside_events{destination="ntfy"}', values: 0 2 0}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchEventsSetAside", alertstate="firing"})
        eval_time: 2m
        exp_samples: [{labels: '{destination="slack"}', value: 1}]

  - name: protected records lost, not ordinary ones
    interval: 1m
    input_series:
      - {series: 'skelwatch_store_evicted_total{kind="clip",protected="true"}', values: 0 0 1 1}
      - {series: 'skelwatch_store_evicted_total{kind="recording",protected="false"}', values: 0+50x3}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchStoreEvicting", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{kind="clip"}', value: 1}]

  - name: work refused for lack of memory
    interval: 1m
    input_series:
      - {series: 'skelwatch_rejections_total{instance="a",reason="out_of_memory"}', values: 0 0 1 1}
      - {series: 'skelwatch_rejections_total{instance="b",reason="idle"}', values: 0 0 1 1}
    promql_expr_test:
      - expr: sum without (alertname, alertstate, severity) (ALERTS{alertname="SkelwatchOutOfMemory", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{instance="a"}', value: 1}]
