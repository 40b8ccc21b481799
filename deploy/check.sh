#!/bin/sh
# Checks each deployment file with the tool that reads it. Needs no Docker engine and no cluster.
set -eu
cd "$(dirname "$0")/.."

if docker compose version >/dev/null 2>&1; then compose="docker compose"; else compose=docker-compose; fi
$compose config --quiet

helm lint --strict --quiet deploy/helm/claimstream
helm lint --strict --quiet deploy/helm/claimstream --values deploy/helm/production-values.yaml
# Unlike lint, template fails where the chart refuses its values.
helm template deploy/helm/claimstream --values deploy/helm/production-values.yaml >/dev/null
for postgresql in false true; do
    helm template deploy/helm/claimstream --values deploy/helm/production-values.yaml \
        --set "settings.archive=null,desk.replicas=1,archive.postgresql.enabled=$postgresql" >/dev/null
done

promtool check config deploy/prometheus/prometheus.yml
promtool test rules deploy/prometheus/alerts.test.yml
