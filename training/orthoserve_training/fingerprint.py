"""Hashes that keep views and checkpoints from outliving the code and data that made them."""

import ast
import hashlib
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

from orthoserve.errors import SetupError
from orthoserve.runtime.pack import compute_file_sha256

PACKAGE = Path(__file__).parent
FINGERPRINT_FILE = "fingerprint.txt"


def check_views(directory: Path, render: Callable[..., object]) -> None:
    """Stamp a new `directory`, and refuse one that other code rendered. An empty stamp passes."""
    stamp, current = directory / FINGERPRINT_FILE, hash_module(Path(inspect.getfile(render)))
    if not any(directory.glob("*.json")):
        stamp.write_text(current)
    elif not stamp.exists() or stamp.read_text().strip() not in ("", current):
        raise SetupError(
            f"The simulator has changed since {directory} was rendered. Delete that directory "
            f"to render it again or, to keep it, leave an empty {FINGERPRINT_FILE} in it."
        )


def hash_module(module: Path) -> str:
    """Return the hash of `module` and of the simulator code that it imports, less comments."""
    trees, pending = {}, [module]
    while pending:
        if (path := pending.pop()) not in trees:
            trees[path] = ast.parse(path.read_bytes())
            pending += _find_simulator_imports(trees[path])
    statements = (ast.unparse(node) for tree in trees.values() for node in tree.body)
    # A recipe's own settings, such as its steps, change no view.
    code = sorted(statement for statement in statements if not statement.startswith("RECIPE ="))
    return hashlib.sha256("\n".join(code).encode()).hexdigest()


def _find_simulator_imports(tree: ast.Module) -> list[Path]:
    paths = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            package, *parts = node.module.split(".")
            if package == PACKAGE.name and parts[:1] in (["anatomy"], ["simulation"]):
                stem = PACKAGE.joinpath(*parts)
                paths += [stem.with_suffix(".py"), *(stem / f"{a.name}.py" for a in node.names)]
    return [path for path in paths if path.is_file()]


def hash_objects(*objects: object) -> str:
    """Return the SHA-256 of nested containers, arrays and objects, and of the files they name."""
    digest, visited = hashlib.sha256(), {}

    def update(item: object) -> None:
        if item is None or isinstance(item, str | bytes | int | float | np.generic):
            digest.update(repr(item).encode())
        elif id(item) not in visited:
            # The reference keeps a temporary's id from being reused.
            visited[id(item)] = item
            for child in list_children(item):
                update(child)

    def list_children(item: object) -> Iterable[object]:
        match item:
            case Path():
                return [compute_file_sha256(item) if item.is_file() else item.name]
            case np.ndarray():
                return [hashlib.sha256(item.tobytes()).digest()]
            case Mapping():
                return item.items()
            case Set():
                return sorted(map(repr, item))
            case Sequence():
                return item
            case _ if callable(item) or inspect.ismodule(item):
                return [getattr(item, "__qualname__", "")]
            case _ if is_dataclass(item):
                return [getattr(item, field.name) for field in fields(item)]
        return getattr(item, "__dict__", {}).items()

    update(objects)
    return digest.hexdigest()
