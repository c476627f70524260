"""The list of a batch's images, with those that most need a reader first."""

from contextlib import suppress
from itertools import batched

from pydantic import BaseModel, Field

from orthoserve.batch.decision_index import (
    IndexedDecision,
    is_outdated,
    list_decisions,
    update_index,
)
from orthoserve.batch.decisions import ResultKey
from orthoserve.batch.journal import PAGE_SIZE, InputFile, Journal, Run
from orthoserve.batch.tables import iterate_current_runs
from orthoserve.errors import SetupError
from orthoserve.result import Result
from orthoserve.review.documents import (
    Document,
    find_refusal,
    read_batch_document,
    select_primary_keys,
)

WITHHELD_FLAG_SUFFIXES = ("_uncertain", "_hidden")
UNLISTED_CODES = (
    *("empty", "not_an_image", "no_pixels", "cannot_open"),
    *("wrong_modality", "own_output"),
)
"""A file that is refused with one of these holds nothing that a reader could measure."""


class ImageSummary(BaseModel):
    """What the worklist needs of an image's result files. It is cached in the journal."""

    result_keys: list[ResultKey] = []
    withheld_count: int = 0
    borderline_count: int = 0
    warning_count: int = 0
    min_confidence: float = 0


class WorklistEntry(BaseModel):
    id: int
    name: str
    findings: list[str]
    refusal: str | None = Field(description="Why the batch did not measure it.")
    is_urgent: bool
    status: str = Field(description="What this reader has decided; empty if nothing.")
    is_done: bool
    other_readers: list[str]


def list_entries(journal: Journal, reader: str, since: int | None = None) -> list[WorklistEntry]:
    """Return the entries that changed after the revision `since`, or else rescan and list all."""
    if since is None:
        update_index(journal)
    ranked = []
    images = journal.list_changed_images(-1 if since is None else since)
    for page in batched(images, PAGE_SIZE, strict=False):
        with journal.begin_transaction():
            for image in page:
                runs = journal.list_runs(image)
                refusal = find_refusal(runs)
                if not any(run.rows for run in runs) or (
                    refusal and refusal.code in UNLISTED_CODES
                ):
                    continue
                summary = _load_summary(journal, image)
                entry = _build_entry(image, runs, summary, list_decisions(journal, image), reader)
                counts = (summary.withheld_count, summary.borderline_count, summary.warning_count)
                rank = (bool(refusal), *(-count for count in counts), summary.min_confidence)
                ranked.append(((*rank, entry.name), entry))
    return [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])]


def _load_summary(journal: Journal, image: InputFile) -> ImageSummary:
    """An image whose result file is unusable gets an empty one; opening it names the file."""
    [cached] = journal.execute("SELECT summary FROM images WHERE id = ?", [image.id]).fetchone()
    if cached:
        return ImageSummary.model_validate_json(cached)
    with suppress(SetupError):
        summary = _summarise_document(read_batch_document(journal, image))
        update = "UPDATE images SET summary = ? WHERE id = ?"
        journal.execute(update, [summary.model_dump_json(), image.id])
        return summary
    return ImageSummary()


def _summarise_document(document: Document) -> ImageSummary:
    keys = document.result_keys
    results = [document.results[keys.index(key)] for key in select_primary_keys(keys)]
    confidences = (keypoint.confidence or 0 for r in results for keypoint in r.keypoints)
    return ImageSummary(
        result_keys=keys,
        withheld_count=sum(map(_count_withheld, results)),
        borderline_count=sum(m.mark == "borderline" for r in results for m in r.measurements),
        warning_count=sum(len(result.warnings) for result in results),
        min_confidence=min(confidences, default=0),
    )


def _count_withheld(result: Result) -> int:
    """A result of 0.1.0 names what it withheld in its flags alone."""
    count = len(result.withheld) + len(result.withheld_contours)
    return count or sum(flag.name.endswith(WITHHELD_FLAG_SUFFIXES) for flag in result.flags)


def _build_entry(
    image: InputFile,
    runs: list[Run],
    summary: ImageSummary,
    decisions: list[IndexedDecision],
    reader: str,
) -> WorklistEntry:
    status = _get_status(runs, summary, [d for d in decisions if d.is_by(reader)])
    counts = {
        "withheld": summary.withheld_count,
        "borderline": summary.borderline_count,
        "warning" if summary.warning_count == 1 else "warnings": summary.warning_count,
    }
    refusal = find_refusal(runs)
    return WorklistEntry(
        id=image.id,
        name=image.name.encode(errors="backslashreplace").decode(),
        findings=[f"{count} {label}" for label, count in counts.items() if count],
        refusal=refusal.code.replace("_", " ") if refusal else None,
        is_urgent=bool(summary.withheld_count or summary.borderline_count),
        status=status,
        is_done=status in ("confirmed", "corrected"),
        other_readers=sorted({d.reader for d in decisions if not d.is_by(reader)}),
    )


def _get_status(runs: list[Run], summary: ImageSummary, decisions: list[IndexedDecision]) -> str:
    """Return the verdict on the image's current results, given one reader's `decisions`."""
    if not decisions:
        return ""
    verdicts = {decision.key: decision.verdict for decision in decisions}
    undecided = [key for key in summary.result_keys if not any(d.replaces(key) for d in decisions)]
    required = {verdicts.get(key) for key in select_primary_keys([*undecided, *verdicts])}
    has_outdated_result = any(
        is_outdated(run.options, decisions) and any(route in routes for route, _ in undecided)
        for run, routes in iterate_current_runs(runs)
    )
    if has_outdated_result or not required <= {"confirmed", "corrected"}:
        return "unfinished"
    return "corrected" if "corrected" in verdicts.values() else "confirmed"
