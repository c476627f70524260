import os
import subprocess

import pytest

from running import ROOT
from sample_images import PELVIS

TOOLS = ROOT / ".venv/generator/bin"
PROGRAM = """
import io, sys
from client import Client
from client.api.default import pelvis_xray, long_leg
from client.types import File

client, data = Client(sys.argv[1]), open(sys.argv[2], "rb").read()
result = pelvis_xray.sync(client=client, body=File(io.BytesIO(data)))
refusal = long_leg.sync(client=client, body=File(io.BytesIO(data)))
print(result.angles[0].name, type(refusal).__name__, refusal.code)
"""


@pytest.mark.skipif(not TOOLS.exists(), reason="`make test` installs the generator")
def test_generated_client_has_typed_errors_and_no_warnings(service, tmp_path):
    def run_command(*command):
        environment = os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
        process = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=200
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    run_command(
        *("openapi-python-client", "generate", "--url", f"{service.url}/openapi.json"),
        *("--meta", "none", "--output-path", "client", "--fail-on-warning"),
    )
    output = run_command(TOOLS / "python", "-c", PROGRAM, service.url, PELVIS)
    assert output.split() == ["centre_edge", "Problem", "wrong_anatomy"]
