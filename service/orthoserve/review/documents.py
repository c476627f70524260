"""A document: all of one image's results and options, as the page edits and saves them."""

from typing import Any

from pydantic import BaseModel, Field

from orthoserve.analyses.registry import ANALYSES, AUTO
from orthoserve.batch.decision_index import IndexedDecision, select_image_options
from orthoserve.batch.decisions import (
    ResultKey,
    get_result_key,
    get_sources,
    read_decision,
)
from orthoserve.batch.journal import InputFile, Journal, Run
from orthoserve.batch.tables import iterate_current_runs
from orthoserve.result import Result, SavedOptions, Skipped
from orthoserve.saved_results import DISPLAY_OPTIONS


class RefusalReason(BaseModel):
    code: str
    detail: str


class Document(BaseModel):
    number: int = Field(0, ge=0, le=2**31, description="Its position in the undo history.")
    route: str
    options: SavedOptions | None = Field(description="Null if the batch recorded none.")
    results: list[Result] = Field(max_length=16)
    skipped: list[Skipped] = []
    refusal: RefusalReason | None = None

    @property
    def result_keys(self) -> list[ResultKey]:
        return [get_result_key(result, self.results) for result in self.results]


def find_refusal(runs: list[Run]) -> RefusalReason | None:
    """Return the latest refusal in `runs`, or None if any of them measured the image."""
    refusals = [row for run in runs for row in run.rows if row.get("refusal")]
    if not refusals or any(run.measured_routes for run in runs):
        return None
    return RefusalReason(code=str(refusals[-1]["refusal"]), detail=str(refusals[-1]["detail"]))


def read_batch_document(journal: Journal, image: InputFile) -> Document:
    """Return the results of every route that was run on `image`, with the latest options."""
    runs = journal.list_runs(image)
    results, skipped = [], []
    options = _omit_display_options(runs[-1].options) if runs else None
    for run, routes in iterate_current_runs(runs):
        saved = journal.read_results(image, run)
        skipped += saved.skipped
        for result in saved.results:
            if result.analysis in routes:
                # Before 0.3.0 a result did not hold its options.
                options = result.options if result.predicted else _omit_display_options(run.options)
                result.options = options or {}
                if result.overlay:
                    result.overlay.data = ""
                results.append(result)
    routes_run = {run.route for run in runs if run.measured_routes or not results}
    return Document(
        route=routes_run.pop() if len(routes_run) == 1 else AUTO,
        options=options,
        results=_sort_results(results),
        skipped=skipped,
        refusal=find_refusal(runs),
    )


def apply_decisions(batch_document: Document, decisions: list[IndexedDecision]) -> Document:
    """Return `batch_document` with one reader's `decisions`, oldest first, as its results."""
    results = [
        result
        for result, key in zip(batch_document.results, batch_document.result_keys, strict=True)
        if not any(decision.replaces(key) for decision in decisions)
    ]
    changes: dict[str, Any] = {}
    for indexed in decisions:
        decision = read_decision(indexed.path)
        result = Result(**{name: getattr(decision, name) for name in Result.model_fields})
        # A decision of 0.2.0 does not hold the image's orientation, but the batch's overlay does.
        result.overlay = next((r.overlay for r in batch_document.results), None)
        results.append(result)
        changes = {"options": decision.options, "number": 1}
    return batch_document.model_copy(update=changes | {"results": _sort_results(results)})


def differs_from_batch(result: Result, key: ResultKey, batch_document: Document) -> bool:
    """Return whether `result` needs a decision file: it is reviewed, new, or has other options."""
    originals = dict(zip(batch_document.result_keys, batch_document.results, strict=True))
    sources = get_sources(result)
    if key not in originals or sources - {"model"} or (result.reader and not sources):
        return True
    return _describe_request(result) != _describe_request(originals[key])


def _describe_request(result: Result) -> tuple[object, ...]:
    return select_image_options(result.options), result.options.get("side"), result.image.frame


def select_primary_keys(keys: list[ResultKey]) -> list[ResultKey]:
    """Return the keys that need a decision: a supplementary route's only if it is alone."""
    return [key for key in keys if not ANALYSES[key[0]].is_supplementary] or keys


def _omit_display_options(options: dict[str, Any] | None) -> dict[str, Any] | None:
    return options and {k: v for k, v in options.items() if k not in DISPLAY_OPTIONS}


def _sort_results(results: list[Result]) -> list[Result]:
    routes = list(ANALYSES)
    return sorted(
        results, key=lambda r: (routes.index(r.analysis), get_result_key(r, results)[1] or "")
    )
