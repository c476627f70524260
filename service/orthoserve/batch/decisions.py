"""Decision files, the record of a review: one for each result and reader."""

import hashlib
import json
import os
import re
import unicodedata
import uuid
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from orthoserve.analyses.registry import ANALYSES
from orthoserve.batch.file_names import resolve_inside, truncate_utf8
from orthoserve.errors import SetupError
from orthoserve.result import Result

DECISION_SUFFIX = ".decision.json"
# Together they keep a file's name under the usual limit of 255 bytes.
MAX_STEM_BYTES, MAX_READER_BYTES = 150, 40
ResultKey = tuple[str, str | None]
"""A result's route and, where that gave two results, its pane or side."""


class Decision(Result):
    """A whole result, as a reader left it."""

    reader: str
    file: str
    """The image's name in the tables."""
    film: str
    """The image's path. `image.sha256` tells whether the file there is still the same."""
    part: str | None = None
    """Which result this is, where its route gave two."""
    removed_results: list[ResultKey] = []
    """The batch's results that the image no longer has under this reader's options."""
    decided_at: datetime

    @property
    def verdict(self) -> str:
        sources = get_sources(self)
        if "model" in sources:
            return "recomputed" if ANALYSES[self.analysis].is_supplementary else "unfinished"
        return "corrected" if "reader" in sources else "confirmed"


def get_sources(result: Result) -> set[str]:
    return {k.source for k in result.keypoints} | {c.source for c in result.contours}


def get_result_key(result: Result, results: Sequence[Result]) -> ResultKey:
    """Return the key that tells `result` from the others in `results`, all of one image."""
    if sum(other.analysis == result.analysis for other in results) < 2:
        return result.analysis, None
    pane = result.image.pane
    return result.analysis, f"pane-{pane}" if pane else result.measurements[0].side


def is_same_result(first: ResultKey, second: ResultKey) -> bool:
    """Return whether two keys overlap. One without a part stands for all of its route's."""
    return first[0] == second[0] and (first[1] == second[1] or None in (first[1], second[1]))


def normalise_reader_name(reader: str) -> str:
    """Return `reader` in a form that ignores letter case, spacing and Unicode composition."""
    return " ".join(unicodedata.normalize("NFKC", reader).casefold().split())


def find_decision_files(directory: Path) -> Iterator[Path]:
    for path in directory.rglob(f"*{DECISION_SUFFIX}"):
        # macOS writes `._` companions on shared drives.
        if not path.is_symlink() and not path.name.startswith("._"):
            yield path


def read_decision(path: Path) -> Decision:
    """Return the decision in `path`. Raises `SetupError` if it is unreadable or damaged."""
    try:
        decision = Decision.model_validate(json.loads(path.read_bytes()))
        if decision.analysis in ANALYSES and decision.decided_at.tzinfo:
            return decision
    except OSError, ValueError:
        pass
    raise SetupError(f"{path} is not a valid decision. Repair it or move it.")


def read_decisions(directory: Path) -> list[Decision]:
    """Return every decision under `directory`, oldest first."""
    decisions = map(read_decision, find_decision_files(directory))
    return sorted(decisions, key=lambda decision: decision.decided_at)


def get_decision_path(directory: Path, decision: Decision) -> Path:
    """The digest separates readers with similar names, and images that had one name in turn."""
    reader = normalise_reader_name(decision.reader)
    identity = ascii((decision.file, decision.image.sha256, reader))
    digest = hashlib.sha256(identity.encode()).hexdigest()[:8]
    slug = truncate_utf8("-".join(re.findall(r"\w+", reader)), MAX_READER_BYTES) or "reader"
    label = "-".join(filter(None, (decision.analysis, decision.part)))
    result_path = resolve_inside(directory, f"{decision.file}.json")
    stem = truncate_utf8(Path(decision.file).name, MAX_STEM_BYTES)
    return result_path.with_name(f"{stem}.{label}.{slug}-{digest}{DECISION_SUFFIX}")


def save_decision(directory: Path, decision: Decision) -> Path:
    """Write `decision` and return its path. After a power cut the file is whole, new or old."""
    path = get_decision_path(directory, decision)
    # Python's encoder, unlike pydantic's, can escape a file name that is not UTF-8.
    content = decision.model_dump(mode="json", exclude={"overlay", "drawing", "file", "film"})
    text = json.dumps(content | {"file": decision.file, "film": decision.film}, indent=1)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f"._{uuid.uuid4().hex}{DECISION_SUFFIX}")
    try:
        with temporary_path.open("xb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
    _sync_directory(path.parent)
    return path


def _sync_directory(directory: Path) -> None:
    """Make a rename in `directory` durable. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
