# Kafka, two workers, a replay of a simulated crisis, the desk with PostgreSQL, Prometheus and Grafana.
# Ports are published only on loopback, and PostgreSQL's not at all.
#
#   docker compose up --build --detach
#   docker compose exec desk cat token     # the desk, at http://127.0.0.1:8070, asks for this
#
# Grafana is at http://127.0.0.1:3000, Prometheus at http://127.0.0.1:9090 and Kafka at 127.0.0.1:9092.
name: claimstream

x-claimstream: &claimstream
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &settings
    CLAIMSTREAM_BROKER: kafka:19092
    CLAIMSTREAM_CONFIG: /etc/claimstream/claimstream.toml
  volumes: [&config "./deploy/compose:/etc/claimstream:ro"]
  depends_on:
    kafka:
      condition: service_healthy

services:
  kafka:
    image: apache/kafka:4.3.2
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  worker:
    <<: *claimstream
    command: [worker, --web-host, 0.0.0.0, --web-port, "6066"]
    restart: unless-stopped
    stop_grace_period: 60s
    # On disk, because a tmpfs is memory and what has left the window is kept here: see docs/runbook.md, "Size".
    tmpfs: []
    volumes: [/tmp, *config]
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as http; http.urlopen('http://127.0.0.1:6066/readyz')"]
      interval: 10s
      start_period: 5m

  replay:
    <<: *claimstream
    entrypoint: [sh, -c]
    command:
      - >-
        claimstream simulate --posts 200000 --campaign 1000 --spam 1000 --out /tmp/flood.jsonl.gz
        && exec claimstream produce /tmp/flood.jsonl.gz --rate 200
    depends_on:
      worker:
        condition: service_healthy

  # Its password is made at the first start. The desk's user reads it from a password file, as libpq wants it.
  postgres:
    image: postgres:18
    entrypoint: [sh, -ec]
    command:
      - |
        cd /secrets
        test -s password || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > password
        echo "*:*:*:claimstream:$$(cat password)" > pgpass
        chmod 600 password pgpass
        chown 10001 pgpass
        exec docker-entrypoint.sh postgres -c shared_buffers=512MB
    restart: unless-stopped
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql", "postgres-secrets:/secrets"]
    environment:
      POSTGRES_USER: claimstream
      POSTGRES_PASSWORD_FILE: /secrets/password
    healthcheck:
      # Over TCP, which it does not answer while it makes the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, claimstream]
      interval: 5s
      start_period: 60s

  # In a container the desk listens beyond loopback, so it needs a token. One is made at the first start.
  desk:
    <<: *claimstream
    entrypoint: [sh, -c]
    command:
      - >-
        test -s token || python -c 'import secrets; print(secrets.token_hex(24))' > token;
        CLAIMSTREAM_DESK_TOKEN_FILE=token exec claimstream desk --desk-host 0.0.0.0
    restart: unless-stopped
    ports: ["127.0.0.1:8070:8070"]
    stop_grace_period: 30s
    volumes: ["desk:/home/claimstream", "postgres-secrets:/secrets:ro", *config]
    environment:
      <<: *settings
      CLAIMSTREAM_ARCHIVE: postgresql://claimstream@postgres/claimstream
      PGPASSFILE: /secrets/pgpass
      NUMBA_CACHE_DIR: /home/claimstream/.cache/numba
      XDG_CACHE_HOME: /home/claimstream/.cache
    env_file: [{path: desk.env, required: false}]  # webhooks' URLs and secrets
    depends_on:
      kafka:
        condition: service_healthy
      postgres:
        condition: service_healthy

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    environment:
      # Anyone on this machine may look. There is no account, and so no default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/claimstream.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    depends_on: [prometheus]

volumes:
  kafka:
  desk:
  postgres:
  postgres-secrets:
  prometheus:
