import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import kubernetes_validate
import pytest
import requests
import yaml

from orthoserve import __version__
from running import ROOT, Service, find_free_port, find_program, run_in_background, wait_until
from sample_images import PELVIS


@pytest.mark.parametrize("path", sorted(ROOT.glob("docker/kubernetes/*/[!k]*.yaml")), ids=str)
def test_manifests_fit_the_kubernetes_schema(path):
    for manifest in yaml.safe_load_all(path.read_text()):
        assert kubernetes_validate.validate(manifest, "1.33", strict=True)


def test_compose_publishes_on_loopback_only():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert ports and all(re.match(r"(\$\{\w+:-)?127\.0\.0\.1\}?:", port) for port in ports)
    assert [name for name, service in services.items() if "profiles" not in service] == [
        "orthoserve"
    ]


def test_compose_services_need_a_key_and_start_alone():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    ours = {name: s for name, s in services.items() if s["image"].startswith("orthoserve:")}
    assert {s["environment"]["ORTHOSERVE_NO_AUTH"] for s in ours.values()} == {
        "${ORTHOSERVE_NO_AUTH:-}"
    }
    assert len({s["image"] for s in ours.values() if "build" in s}) == len(ours)
    [job] = yaml.safe_load((ROOT / "docker/monitoring/prometheus.yml").read_text())[
        "scrape_configs"
    ]
    scraped = {target for group in job["static_configs"] for target in group["targets"]}
    assert scraped == {f"{name}:8000" for name, s in ours.items() if "entrypoint" not in s}


def test_image_tags_name_this_version():
    paths = [ROOT / "docker-compose.yml", *ROOT.glob("docker/kubernetes/*/*.yaml")]
    text = "\n".join(path.read_text() for path in paths)
    assert set(re.findall(r"(?:image: orthoserve:|newTag: )([^-\s]+)", text)) == {__version__}


@pytest.mark.parametrize("path", sorted(ROOT.glob("docker/*/alertmanager.yml")), ids=str)
def test_alertmanager_accepts_its_configuration(path):
    subprocess.run([find_program("amtool"), "check-config", path], check=True, capture_output=True)


def test_gpu_overlay_keeps_the_registry_and_needs_one_gpu(tmp_path):
    shutil.copytree(ROOT / "docker/kubernetes", tmp_path, dirs_exist_ok=True)
    base = tmp_path / "base/kustomization.yaml"
    base.write_text(base.read_text().replace("newName: orthoserve", "newName: site.test:5000/hips"))
    with (tmp_path / "gpu/kustomization.yaml").open("a") as overlay:
        overlay.write("components: [../dicom, ../ingress]\n")
    built = subprocess.check_output([find_program("kubectl"), "kustomize", tmp_path / "gpu"])
    kinds = {manifest["kind"]: manifest["spec"] for manifest in yaml.safe_load_all(built)}
    deployment = kinds["Deployment"]
    [container] = deployment["template"]["spec"]["containers"]
    assert container["image"] == f"site.test:5000/hips:{__version__}-cuda"
    assert {port["containerPort"] for port in container["ports"]} == {8000, 11112}
    assert (deployment["replicas"], deployment["strategy"]["rollingUpdate"]["maxSurge"]) == (1, 0)
    assert "HorizontalPodAutoscaler" not in kinds and "Ingress" in kinds


def test_pip_install_gives_a_working_service_without_torch(tmp_path):
    environment = tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    install = [environment / "bin/pip", "install", "--no-compile", "-c", ROOT / "constraints.txt"]
    subprocess.run([*install, ROOT], check=True, capture_output=True)
    home = tmp_path / "home"
    home.mkdir()
    clean = {"PATH": os.environ["PATH"], "HOME": str(home)}
    subprocess.run([environment / "bin/orthoserve", "demo"], cwd=tmp_path, env=clean, check=True)
    result = json.loads((tmp_path / f"demo-output/{PELVIS.name}.json").read_bytes())
    assert next(s for s in result["scores"] if s["name"] == "ddh")["label"] == "present"
    assert not list(environment.glob("lib/*/site-packages/torch*"))
    assert not list(home.iterdir())

    port = find_free_port()
    clean |= {"ORTHOSERVE_PORT": str(port)}
    check = [sys.executable, ROOT / "docker/healthcheck.py"]
    with run_in_background(
        [environment / "bin/orthoserve", "serve"], tmp_path / "log", env=clean, cwd=home
    ):
        assert wait_until(lambda: requests.get(f"http://127.0.0.1:{port}/page/main.js")).ok
        assert subprocess.run(check, env=clean).returncode == 0
    assert subprocess.run(check, env=clean, capture_output=True).returncode == 1
    shutil.rmtree(environment)


def test_nginx_serves_while_one_of_two_replicas_stops(tmp_path):
    port = find_free_port()
    with Service(tmp_path) as staying, Service(tmp_path) as leaving:
        configuration = (ROOT / "docker/nginx.conf").read_text()
        for shipped, used in ((8000, port), (8001, staying.port), (8002, leaving.port)):
            configuration = configuration.replace(f":{shipped};", f":{used};")
        temp_paths = "".join(
            f"{name}_temp_path {tmp_path};"
            for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(configuration.replace("http {", "http {" + temp_paths))
        command = [
            find_program("nginx"),
            "-c",
            tmp_path / "nginx.conf",
            "-e",
            "stderr",
            "-g",
            f"daemon off; pid {tmp_path}/pid;",
        ]
        url = f"http://127.0.0.1:{port}/v1/pelvis-xray"
        with run_in_background(command, tmp_path / "nginx.log"), ThreadPoolExecutor(4) as clients:
            wait_until(lambda: requests.get(f"http://127.0.0.1:{port}/readyz").ok)
            futures = [clients.submit(requests.post, url, PELVIS.read_bytes()) for _ in range(60)]
            futures[20].result()
            leaving.process.terminate()
            responses = [future.result() for future in futures]
        assert leaving.process.wait(30) == 0
    assert '"status": 200' in leaving.log.read_text()
    assert {response.status_code for response in responses} <= {200, 503}
    assert sum(response.ok for response in responses) >= 56
    assert (
        len({json.dumps(response.json()["angles"]) for response in responses if response.ok}) == 1
    )
