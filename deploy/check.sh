#!/bin/sh
# Checks each deployment file with the tool that reads it. Needs no Docker engine and no cluster.
set -eu
cd "$(dirname "$0")/.."

if docker compose version >/dev/null 2>&1; then compose="docker compose"; else compose=docker-compose; fi
$compose config --quiet

helm lint --strict --quiet deploy/helm/claimstream
helm lint --strict --quiet deploy/helm/claimstream --values deploy/helm/production-values.yaml

promtool check config deploy/prometheus/prometheus.yml
promtool test rules deploy/prometheus/alerts.test.yml
