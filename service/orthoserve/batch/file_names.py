"""Names and writes files in the output directory without replacing any other file."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from orthoserve.errors import SetupError

JOURNAL_FILE_NAME = ".orthoserve-journal"
"""The lock file and temporary files start with this name too."""
RESULTS_TABLE_NAME, READERS_TABLE_NAME = "results.csv", "results-by-reader.csv"
MAX_NAME_BYTES = 200
"""File systems allow 255, and a suffix takes up to 50."""


def truncate_utf8(text: str, max_bytes: int) -> str:
    return os.fsencode(text)[:max_bytes].decode(errors="ignore")


def resolve_inside(directory: Path, name: str) -> Path:
    """Return `directory / name` resolved. Raises `SetupError` if it lies outside `directory`."""
    path = (directory / name).resolve()
    if not path.is_relative_to(directory.resolve()):
        raise SetupError(f"{name!r} leads out of {directory}.")
    return path


def format_file_stat(path: Path) -> str:
    """Return the size and modification time of `path`, as the journal stores them."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def generate_names(directory: Path, name: str) -> Iterator[str]:
    """Yield `name`, then `name~2` and so on, under parents that can be made in `directory`."""
    *parents, file_name = Path(name).parts
    parent = Path()
    for part in parents:
        candidates = _generate_numbered_paths(parent / part)
        parent = next(path for path in candidates if _can_be_directory(directory, path))
    return (path.as_posix() for path in _generate_numbered_paths(parent / file_name))


def generate_suffixes(suffix: str, route: str) -> Iterator[str]:
    """Yield `suffix`, then with `route` before it, then with a number before it."""
    yield suffix
    if not suffix.startswith(f".{route}"):
        yield f".{route}{suffix}"
    yield from (f".{number}{suffix}" for number in count(2))


@contextmanager
def replace_atomically(path: Path, directory: Path) -> Iterator[Path]:
    """Yield a temporary path in `directory`, which replaces `path` if the block succeeds."""
    temporary_path = directory / f"{JOURNAL_FILE_NAME}.{uuid.uuid4().hex}.partial"
    try:
        yield temporary_path
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def _can_be_directory(directory: Path, name: Path) -> bool:
    path = directory / name
    is_reserved = str(name) in (RESULTS_TABLE_NAME, READERS_TABLE_NAME)
    return not is_reserved and (os.path.isdir(path) or not os.path.lexists(path))


def _generate_numbered_paths(path: Path) -> Iterator[Path]:
    name, encoded_name = path.name, os.fsencode(path.name)
    if len(encoded_name) > MAX_NAME_BYTES:
        digest = hashlib.sha256(encoded_name).hexdigest()[:8]
        name = f"{truncate_utf8(name, MAX_NAME_BYTES - 9)}~{digest}"
    yield path.with_name(name)
    yield from (path.with_name(f"{name}~{number}") for number in count(2))
