"""The deployment files against the code. `make check-deploy` checks them with their own tools."""

import argparse
import importlib
import json
import pkgutil
import re
import shlex
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from claimstream.streams.broker.jars import kafka_version
from claimstream.streams.desk.webhooks.settings import WebhookSettings, read_endpoints
from claimstream.streams.kafka.metrics import exposition
from claimstream.streams.terminal import settings

ROOT = Path(__file__).parents[2]


def read_yaml(path):
    return yaml.safe_load((ROOT / path).read_text())


SERVICES = read_yaml("docker-compose.yml")["services"]
RULES = read_yaml("deploy/prometheus/alerts.yml")["groups"][0]["rules"]
PANELS = json.loads((ROOT / "deploy/grafana/dashboards/claimstream.json").read_text())["panels"]
GROUPS = [pkgutil.resolve_name(group) for group in settings.GROUPS]
DECLARED = {name: spec for group in GROUPS for _, name, spec in settings.declared(group)}


def test_queries_name_only_series_that_a_worker_serves():
    served = [sample for family in text_string_to_metric_families(exposition().decode()) for sample in family.samples]
    queries = [rule["expr"] for rule in RULES] + [target["expr"] for panel in PANELS for target in panel["targets"]]
    for query in queries:
        labels = {"instance"}
        for name, selector in re.findall(r"\b(claimstream_\w+)(\{.*?\})?", query):
            wanted = dict(re.findall(r'(\w+)="(.*?)"', selector)).items()
            samples = [sample for sample in served if sample.name == name and wanted <= sample.labels.items()]
            assert samples, f"no worker serves {name}{selector}"
            labels.update(samples[0].labels)
        for grouping in re.findall(r"\bby \((.*?)\)", query):
            assert set(grouping.split(", ")) <= labels, query
        assert re.search(r"claimstream_|\bup\{|process_(cpu_seconds_total|resident_memory_bytes)\{", query)


def test_each_alert_has_a_test_and_an_entry_in_the_runbook():
    alerts = {rule["alert"] for rule in RULES}
    cases = [
        case for test in read_yaml("deploy/prometheus/alerts.test.yml")["tests"] for case in test["alert_rule_test"]
    ]
    assert {case["alertname"] for case in cases if case["exp_alerts"]} == alerts
    assert set(re.findall(r"`(Claimstream\w+)`", (ROOT / "docs/runbook.md").read_text())) == alerts


def test_compose_publishes_ports_only_on_loopback():
    ports = [port for service in SERVICES.values() for port in service.get("ports", ())]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}


def test_composes_database_has_no_port_and_no_fixed_password():
    assert "ports" not in SERVICES["postgres"]
    assert SERVICES["postgres"]["environment"].keys() == {"POSTGRES_USER", "POSTGRES_PASSWORD_FILE"}
    assert urlsplit(SERVICES["desk"]["environment"]["CLAIMSTREAM_ARCHIVE"]).password is None


def test_compose_and_the_chart_run_one_postgresql():
    chart = read_yaml("deploy/helm/claimstream/values.yaml")
    assert SERVICES["postgres"]["image"] == chart["archive"]["postgresql"]["image"]


def test_a_workers_temporary_folder_is_on_disk():
    assert "/tmp" in SERVICES["worker"]["volumes"]
    assert not SERVICES["worker"]["tmpfs"]
    assert "{name: tmp, emptyDir: {}}" in (ROOT / "deploy/helm/claimstream/templates/_pod.tpl").read_text()
    assert read_yaml("deploy/helm/claimstream/values.yaml")["worker"]["resources"]["requests"]["ephemeral-storage"]


def test_compose_runs_the_kafka_that_the_tests_run():
    assert SERVICES["kafka"]["image"] == f"apache/kafka:{kafka_version()}"


@pytest.mark.parametrize("name", ["worker", "replay", "desk"])
def test_composes_commands_and_variables_are_real(name):
    service = SERVICES[name]
    script = service["command"][0] if "entrypoint" in service else shlex.join(["claimstream", *service["command"]])
    commands = [shlex.split(line) for line in re.findall(r"claimstream ([^&;|]+)", script)]
    assert commands
    for command, *arguments in commands:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"claimstream.streams.commands.{command}").add_arguments(parser)
        parser.parse_args(arguments)
    for variable in re.findall(r"CLAIMSTREAM_(\w+)", json.dumps(service)):
        assert variable.removesuffix("_FILE").lower() in {*DECLARED, "config"}


@pytest.mark.parametrize("path", ["deploy/helm/claimstream/values.yaml", "deploy/helm/production-values.yaml"])
def test_the_charts_settings_are_valid(path, monkeypatch):
    values = read_yaml(path)
    for name, value in (values["settings"] | tomllib.loads(values["config"])).items():
        assert DECLARED[name].parse(value)
    for name in values["secretKeys"]:
        assert name.startswith("webhook_") or DECLARED[name].secret
        monkeypatch.setenv(f"CLAIMSTREAM_{name.upper()}", "https://example.org/")
    read_endpoints(
        settings.from_arguments(WebhookSettings, {"webhooks": tomllib.loads(values["config"]).get("webhooks")})
    )


def test_the_chart_deploys_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert read_yaml("deploy/helm/claimstream/Chart.yaml")["appVersion"] == version
