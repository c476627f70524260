# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy service raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="orthoserve"}', values: "1+0x120"}
      - {series: 'up{job="orthoserve", instance="never started", optional="true"}', values: "0+0x120"}
      - {series: 'orthoserve_requests_total{route="pelvis-xray", outcome="ok"}', values: "0+100x120"}
      - {series: 'orthoserve_requests_total{route="pelvis-xray", outcome="refused"}', values: "0+5x120"}
      - {series: 'orthoserve_requests_total{route="pelvis-xray", outcome="error"}', values: "0+0x120"}
      - {series: 'orthoserve_requests_total{route="auto", outcome="refused"}', values: "0+100x120"}
      - {series: 'orthoserve_request_seconds_bucket{le="0.1"}', values: "0+100x120"}
      - {series: 'orthoserve_request_seconds_bucket{le="+Inf"}', values: "0+100x120"}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 2h, exp_samples: []}

  - name: each failure raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="orthoserve"}', values: "0+0x120"}
      - {series: 'orthoserve_requests_total{route="long-leg", outcome="refused"}', values: "0+10x120"}
      - {series: 'orthoserve_requests_total{route="long-leg", outcome="busy"}', values: "0+5x120"}
      - {series: 'orthoserve_requests_total{route="long-leg", outcome="error"}', values: "0+1x120"}
      - {series: 'orthoserve_refusals_total{reason="store_failed"}', values: "0+1x120"}
      - {series: 'orthoserve_refusals_total{route="destination", reason="pr_refused"}', values: "0+1x120"}
      - {series: 'orthoserve_request_seconds_bucket{le="2.5"}', values: "0+1x120"}
      - {series: 'orthoserve_request_seconds_bucket{le="5.0"}', values: "0+10x120"}
      - {series: 'orthoserve_request_seconds_bucket{le="+Inf"}', values: "0+10x120"}
      - {series: 'orthoserve_confidence_bucket{route="long-leg", le="0.8"}', values: "0+40x120"}
      - {series: 'orthoserve_confidence_count{route="long-leg"}', values: "0+100x120"}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="OrthoserveDown"}', value: 1}
          - {labels: '{alertname="OrthoserveFaults"}', value: 1}
          - {labels: '{alertname="OrthoserveOverloaded"}', value: 1}
          - {labels: '{alertname="OrthoserveSlow"}', value: 1}
          - {labels: '{alertname="OrthoserveCannotStore"}', value: 1}
          - {labels: '{alertname="OrthoserveDestinationRefuses"}', value: 1}
          - {labels: '{alertname="OrthoserveRefusesMany"}', value: 1}
          - {labels: '{alertname="OrthoserveConfidenceFell"}', value: 1}

  - name: an optional service that stops, and a single fault
    interval: 1m
    input_series:
      - {series: 'up{job="orthoserve", optional="true"}', values: "1+0x10 0+0x10"}
      - {series: 'orthoserve_requests_total{route="stow", outcome="error"}', values: "0+0x15 1+0x5"}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="OrthoserveDown"}', value: 1}
          - {labels: '{alertname="OrthoserveFaults"}', value: 1}

  - name: one failed store every ten minutes
    interval: 1m
    input_series:
      - series: 'orthoserve_refusals_total{reason="store_failed"}'
        values: "_x9 1x9 2x9 3x9 4x9 5x9 6x9 7x9 8x9 9x9 10x9 11x9 12x90"
    promql_expr_test:
      - {expr: ALERTS, eval_time: 15m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{alertname="OrthoserveCannotStore"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2h
        exp_samples: [{labels: '{alertname="OrthoserveCannotStore"}', value: 1}]
      - {expr: ALERTS, eval_time: 200m, exp_samples: []}

  - name: a fall of the centre-edge angle from about 32 to about 22 is drift
    interval: 1h
    input_series:
      - {series: 'orthoserve_centre_edge_degrees_bucket{le="20.0"}', values: "0+0x72"}
      - {series: 'orthoserve_centre_edge_degrees_bucket{le="25.0"}', values: "0+0x47 10+10x24"}
      - {series: 'orthoserve_centre_edge_degrees_bucket{le="30.0"}', values: "0+0x47 10+10x24"}
      - {series: 'orthoserve_centre_edge_degrees_bucket{le="35.0"}', values: "0+10x72"}
      - {series: 'orthoserve_centre_edge_degrees_bucket{le="+Inf"}', values: "0+10x72"}
      - {series: "orthoserve_centre_edge_degrees_count", values: "0+10x72"}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 46h, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 70h
        exp_samples:
          - {labels: '{alertname="OrthoserveCentreEdgeDrift"}', value: 1}
