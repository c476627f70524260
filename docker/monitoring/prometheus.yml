global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

alerting:
  alertmanagers: [{static_configs: [{targets: ["alertmanager:9093"]}]}]

scrape_configs:
  - job_name: orthoserve
    # start.sh writes the service's first key there.
    authorization: {credentials_file: /tmp/orthoserve-key}
    static_configs:
      - targets: ["orthoserve:8000"]
      # These run only under their profiles.
      - targets: ["orthoserve-gpu:8000", "orthoserve-dicom:8000", "orthoserve-pacs:8000"]
        labels: {optional: "true"}
