"""Lists every file under the input paths, whatever its extension: a PACS export has none."""

import os
from collections.abc import Iterator
from pathlib import Path


def walk_inputs(paths: list[Path]) -> Iterator[tuple[Path, Path]]:
    """Yield each file's absolute path and its relative name. An unreadable directory is a file."""
    paths = [Path(os.path.abspath(path)) for path in paths]
    for path, root in zip(paths, _find_roots(paths), strict=True):
        for file in _walk_directory(path, frozenset()):
            yield file, file.relative_to(root) if file != root else Path(file.name)


def _find_roots(paths: list[Path]) -> list[Path]:
    """Return the root that each of `paths` is named from.

    A name keeps every directory that tells the paths apart, since that often names the patient.
    """
    if len(paths) == 1 and paths[0].is_dir():
        return paths
    if len({path.drive for path in paths}) > 1:
        return [Path(path.anchor) for path in paths]
    return [Path(os.path.commonpath([path.parent for path in paths]))] * len(paths)


def _walk_directory(path: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    try:
        names = sorted(os.listdir(path))
    except OSError:
        yield path
        return
    # A link may lead back up the tree.
    if (real_path := path.resolve()) not in ancestors:
        for name in names:
            yield from _walk_directory(path / name, ancestors | {real_path})
