import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import requests
from fastapi.testclient import TestClient

from orthoserve.api.app import create_app
from orthoserve.samples import SAMPLES
from orthoserve.settings import Settings
from running import ROOT, Service, find_free_port, find_program, run_in_background, wait_until
from sample_images import LEGS, PELVIS, ULTRASOUND

MONITORING = ROOT / "docker/monitoring"


def test_alert_rules_pass_promtool():
    command = [find_program("promtool"), "test", "rules", "alerts_test.yml"]
    run = subprocess.run(command, cwd=MONITORING, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_metrics_initialise_alerted_series():
    with TestClient(create_app(Settings())) as fresh:
        exposition = fresh.get("/metrics").text
    for route in ("auto", "stow", "c-store", "long-leg", "pelvis-xray/measure", "none"):
        assert f'orthoserve_requests_total{{outcome="error",route="{route}"}} 0' in exposition
    assert 'orthoserve_refusals_total{reason="store_failed",route="stow"} 0' in exposition


def test_dashboard_queries_sum_two_workers(tmp_path):
    panels = json.loads((MONITORING / "grafana/dashboard.json").read_text("utf-8"))["panels"]
    queries = [
        t["expr"].replace("$__rate_interval", "5m") for panel in panels for t in panel["targets"]
    ]
    bodies = [
        PELVIS.read_bytes(),
        LEGS.read_bytes(),
        ULTRASOUND.read_bytes(),
        (SAMPLES / "pelvis-xray.replaced-hip.dcm").read_bytes(),
        b"text",
    ]
    address = f"127.0.0.1:{find_free_port()}"

    def query_prometheus(query):
        response = requests.get(f"http://{address}/api/v1/query", params={"query": query})
        results = response.json()["data"]["result"] if response.ok else []
        return [float(r["value"][1]) for r in results if r["value"][1] != "NaN"]

    keys, key = tmp_path / "keys", {"Authorization": "Bearer second-key-0123456789"}
    keys.write_text("\nfirst-key-0123456789\r\nsecond-key-0123456789\r\n", "utf-8-sig")
    with Service(tmp_path, workers=2, api_keys_file=keys) as service:
        assert service.post("/v1/auto", b"text").status_code == 401
        configuration = (MONITORING / "prometheus.yml").read_text().replace("15s", "1s")
        configuration = configuration.replace("orthoserve:8000", f"127.0.0.1:{service.port}")
        configuration = re.sub(
            r"orthoserve-\w+:8000", lambda _: f"127.0.0.1:{find_free_port()}", configuration
        )
        (tmp_path / "prometheus.yml").write_text(configuration.replace("/tmp/", f"{tmp_path}/"))
        environment = os.environ | {"ORTHOSERVE_API_KEYS_FILE": str(keys)}
        shutil.copy(MONITORING / "alerts.yml", tmp_path)
        command = [
            *("sh", MONITORING / "start.sh", tmp_path / "orthoserve-key"),
            find_program("prometheus"),
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address={address}",
        ]
        with (
            run_in_background(command, tmp_path / "prometheus.log", cwd=tmp_path, env=environment),
            ThreadPoolExecutor(8) as clients,
        ):
            for done in (8, 16):
                list(
                    clients.map(
                        lambda body: service.post("/v1/auto", body, headers=key), bodies * 2
                    )
                )
                wait_until(
                    lambda done=done: (
                        query_prometheus('orthoserve_requests_total{route="auto",outcome="ok"}')
                        == [done]
                    )
                )
            assert query_prometheus("orthoserve_queue_requests_limit") == [64]
            assert [query for query in queries if not query_prometheus(query)] == []
            rules = requests.get(f"http://{address}/api/v1/rules").json()["data"]["groups"][0][
                "rules"
            ]
            assert {rule["health"] for rule in rules} == {"ok"}
            assert query_prometheus('ALERTS{alertname="OrthoserveDown"}') == []


def test_metrics_labels_do_not_depend_on_requests(client):
    def count_series(paths):
        for path in paths:
            client.post(path, content=b"x")
        return len(client.get("/metrics").text.splitlines())

    assert count_series(["/v1/a", "/v1/auto?a=1"]) == count_series(
        [f"/v1/{n}" for n in range(20)] + ["/v1/auto?b=2"]
    )
