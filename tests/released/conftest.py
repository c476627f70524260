import shutil
import subprocess
import tarfile
from functools import cache
from io import BytesIO

import pytest

from running import ROOT


@pytest.fixture(scope="session")
def extract_release(tmp_path_factory):
    """Return a function from a commit to a directory of its packs and samples, from git."""

    @cache
    def extract(commit):
        command = ["git", "archive", f"{commit}:models/orthoserve_models"]
        archive = shutil.which("git") and subprocess.run(command, cwd=ROOT, capture_output=True)
        if not archive or archive.returncode:
            pytest.skip("the repository's history is not available")
        directory = tmp_path_factory.mktemp(commit)
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
            files.extractall(directory, filter="data")
        return directory

    return extract
