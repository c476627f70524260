# Every setting in .env reaches the service. These name files on this machine, which are mounted:
#   ORTHOSERVE_MODELS              a directory of a site's packs
#   ORTHOSERVE_CERTIFICATES        a directory of PEM files, which the TLS settings find in /run/tls
#   ORTHOSERVE_ALERTMANAGER_FILE   where alerts go
# The service starts only with a key, so a port is safe wherever you publish it. Set one of:
#   ORTHOSERVE_API_KEYS            the keys themselves
#   ORTHOSERVE_API_KEYS_FILE       a file of keys on this machine, which any user can read
#   ORTHOSERVE_NO_AUTH=1           no key, while every port stays on 127.0.0.1
name: orthoserve

x-locked: &locked
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-keys: &keys
  ORTHOSERVE_API_KEYS: ${ORTHOSERVE_API_KEYS:-}
  ORTHOSERVE_API_KEYS_FILE: /run/secrets/api_keys

x-access: &access
  <<: *keys
  ORTHOSERVE_NO_AUTH: ${ORTHOSERVE_NO_AUTH:-}
  ORTHOSERVE_MODELS: ${ORTHOSERVE_MODELS:+/models}
  ORTHOSERVE_HOST: 0.0.0.0
  ORTHOSERVE_PORT: "8000"

# Each service names an image of its own, so that any of them starts alone. They share every layer.
x-service: &service
  <<: *locked
  build: {context: ., dockerfile: docker/Dockerfile, target: cpu}
  pull_policy: never
  env_file: [{path: .env, required: false}]
  volumes:
    - ${ORTHOSERVE_MODELS:-./docker/empty}:/models:ro
    - ${ORTHOSERVE_CERTIFICATES:-./docker/empty}:/run/tls:ro
  init: true
  tmpfs: ["/tmp:size=64m"]
  shm_size: 64m
  mem_limit: 2g
  memswap_limit: 2g
  stop_grace_period: 70s
  secrets: [api_keys]
  environment: &environment
    <<: *access
    ORTHOSERVE_DICOM_PORT: ${ORTHOSERVE_DICOM_PORT:-}
    ORTHOSERVE_AE_TITLE: ${ORTHOSERVE_AE_TITLE:-}
    ORTHOSERVE_DICOM_CALLERS: ${ORTHOSERVE_DICOM_CALLERS:-}
    ORTHOSERVE_DICOM_DESTINATION: ${ORTHOSERVE_DICOM_DESTINATION:-}

services:
  orthoserve:
    <<: *service
    image: orthoserve:0.3.0-cpu
    ports: ["127.0.0.1:8000:8000"]

  orthoserve-gpu:
    <<: *service
    profiles: [gpu]
    image: orthoserve:0.3.0-cuda
    build: {context: ., dockerfile: docker/Dockerfile, target: cuda}
    mem_limit: 6g
    memswap_limit: 6g
    ports: ["127.0.0.1:8001:8000"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  orthoserve-dicom:
    <<: *service
    profiles: [dicom]
    image: orthoserve:0.3.0-cpu-dicom
    environment:
      <<: *environment
      ORTHOSERVE_DICOM_PORT: "11112"
    ports: ["${ORTHOSERVE_DICOM_ADDRESS:-127.0.0.1}:11112:11112"]

  prometheus:
    <<: *locked
    profiles: [monitoring]
    image: prom/prometheus:v2.53.5
    entrypoint: [sh, /etc/prometheus/start.sh, /tmp/orthoserve-key, prometheus]
    command: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus]
    environment: *keys
    secrets: [api_keys]
    tmpfs: [/tmp]
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./docker/monitoring:/etc/prometheus:ro
      - prometheus:/prometheus
    depends_on: [alertmanager]

  alertmanager:
    <<: *locked
    profiles: [monitoring]
    image: prom/alertmanager:v0.28.1
    command: [--config.file=/etc/alertmanager.yml, --storage.path=/tmp, --cluster.listen-address=]
    tmpfs: [/tmp]
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ${ORTHOSERVE_ALERTMANAGER_FILE:-./docker/monitoring/alertmanager.yml}:/etc/alertmanager.yml:ro

  grafana:
    <<: *locked
    profiles: [monitoring]
    image: grafana/grafana:13.2.3
    ports: ["127.0.0.1:3000:3000"]
    tmpfs: [/tmp]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      # There is no account, and so no default password. Anonymous users can only view.
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PLUGIN_ADMIN_ENABLED: "false"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/orthoserve.json
    volumes:
      - ./docker/monitoring/grafana/datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ./docker/monitoring/grafana/dashboard.json:/dashboards/orthoserve.json:ro
      - grafana:/var/lib/grafana

  orthanc:
    profiles: [pacs]
    image: jodogne/orthanc-plugins:1.12.7
    restart: unless-stopped
    ports: ["127.0.0.1:4242:4242", "127.0.0.1:8042:8042"]
    volumes:
      - ./docker/orthanc/orthanc.json:/etc/orthanc/orthanc.json:ro
      - orthanc:/var/lib/orthanc/db

  orthoserve-pacs:
    <<: *service
    profiles: [pacs]
    image: orthoserve:0.3.0-cpu-pacs
    env_file: []
    environment:
      <<: *access
      ORTHOSERVE_DICOMWEB_URL: http://orthanc:8042/dicom-web

  forwarder:
    <<: *service
    profiles: [pacs]
    image: orthoserve:0.3.0-cpu-forwarder
    entrypoint: [python, /opt/forward.py]
    command: ["http://orthanc:8042", "http://orthoserve-pacs:8000", "2000-01-01"]
    healthcheck: {disable: true}

secrets:
  api_keys:
    file: ${ORTHOSERVE_API_KEYS_FILE:-./docker/no-keys}

volumes:
  prometheus:
  grafana:
  orthanc:
