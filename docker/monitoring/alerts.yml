groups:
  - name: orthoserve
    rules:
      - alert: OrthoserveDown
        # An optional service counts once it has been seen running.
        expr: >
          up{job="orthoserve"} == 0
          and (up{optional!="true"} or max_over_time(up[7d]) == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The service does not answer."}
      - alert: OrthoserveFaults
        # A fault on one image of a study leaves the others to be answered, with no 500.
        expr: >
          sum(increase(orthoserve_requests_total{outcome="error"}[10m])) > 0
          or sum(increase(orthoserve_refusals_total{reason="fault"}[10m])) > 0
        labels: {severity: critical}
        annotations: {summary: "A request or an image met an error in Orthoserve."}
      - alert: OrthoserveOverloaded
        expr: >
          sum(rate(orthoserve_requests_total{outcome=~"busy|deadline"}[5m]))
          / sum(rate(orthoserve_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of requests are rejected or time out."}
      - alert: OrthoserveSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(orthoserve_request_seconds_bucket[5m]))) > 2.5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "One request in twenty takes over 2.5 s."}
      - alert: OrthoserveCannotStore
        # A sender may retry only every few minutes. A counter that first appears has no increase.
        expr: >
          sum(increase(orthoserve_refusals_total{reason="store_failed"}[1h])) > 1.5
          or sum(orthoserve_refusals_total{reason="store_failed"}
            unless orthoserve_refusals_total{reason="store_failed"} offset 1h) > 1
        labels: {severity: critical}
        annotations: {summary: "Results are not reaching their destination."}
      - alert: OrthoserveDestinationRefuses
        expr: sum by (reason) (increase(orthoserve_refusals_total{route="destination"}[1h])) > 0
        labels: {severity: warning}
        annotations: {summary: "The destination does not take one kind of result object."}
      - alert: OrthoserveRefusesMany
        # auto and a PACS's two ways in are sent every kind of image, so refusals are normal there.
        expr: >
          sum by (route) (increase(orthoserve_requests_total{outcome="refused", route!~"auto|stow|c-store"}[6h]))
          / (sum by (route) (increase(orthoserve_requests_total[6h])) > 20) > 0.3
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Over 30% of a route's images are refused."}
      - alert: OrthoserveConfidenceFell
        expr: >
          sum by (route) (increase(orthoserve_confidence_bucket{le="0.8"}[1d]))
          / (sum by (route) (increase(orthoserve_confidence_count[1d])) > 500) > 0.2
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Over a fifth of the keypoints have low confidence: have the images changed?"}
      - alert: OrthoserveCentreEdgeDrift
        expr: >
          abs(
            histogram_quantile(0.5, sum by (le) (increase(orthoserve_centre_edge_degrees_bucket[1d])))
            - histogram_quantile(0.5, sum by (le) (increase(orthoserve_centre_edge_degrees_bucket[7d] offset 1d)))
          ) > 5 and sum(increase(orthoserve_centre_edge_degrees_count[1d])) > 50
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The median centre-edge angle is over 5 degrees from the week before."}
