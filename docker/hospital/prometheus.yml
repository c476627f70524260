global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [/etc/prometheus/alerts.yml]

alerting:
  alertmanagers: [{static_configs: [{targets: ["alertmanager:9093"]}]}]

scrape_configs:
  - job_name: orthoserve
    scheme: https
    # Put the name in the service's certificate here.
    tls_config: {ca_file: /site/authority.pem, server_name: orthoserve.hospital.example}
    authorization: {credentials_file: /tmp/orthoserve-key}
    static_configs:
      - targets: ["orthoserve-hospital:8000"]
