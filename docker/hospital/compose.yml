# One host that serves a PACS, with keys, TLS and monitoring. Start `orthoserve-gpu` or, on a host
# with no GPU, `orthoserve`. See docs/deployment.md.
x-hospital: &hospital
  env_file: [docker/hospital/orthoserve.env]
  environment:
    ORTHOSERVE_NO_AUTH: ""
    ORTHOSERVE_DICOM_PORT: "2762"
    ORTHOSERVE_DICOM_CALLERS: ${ORTHOSERVE_DICOM_CALLERS:?list who may send images}
    ORTHOSERVE_DICOM_DESTINATION: ${ORTHOSERVE_DICOM_DESTINATION:?name where results go}
  volumes: ["${ORTHOSERVE_CERTIFICATES:?name their directory}:/run/tls:ro"]
  ports:
    - "${ORTHOSERVE_ADDRESS:?give this host's address}:443:8000"
    - "${ORTHOSERVE_ADDRESS}:2762:2762"
  networks: {default: {aliases: [orthoserve-hospital]}}

services:
  orthoserve: *hospital
  orthoserve-gpu: *hospital

  prometheus:
    command: [--config.file=/site/prometheus.yml, --storage.tsdb.path=/prometheus]
    volumes:
      - ./docker/hospital/prometheus.yml:/site/prometheus.yml:ro
      - ${ORTHOSERVE_CERTIFICATES}/authority.pem:/site/authority.pem:ro

  alertmanager:
    volumes:
      - ${ORTHOSERVE_ALERTMANAGER_FILE:-./docker/hospital/alertmanager.yml}:/etc/alertmanager.yml:ro
