"""Prints the dependencies in a pyproject.toml, one a line, for `pip install -r`."""

import sys
import tomllib
from pathlib import Path

print(*tomllib.loads(Path(sys.argv[1]).read_text("utf-8"))["project"]["dependencies"], sep="\n")
