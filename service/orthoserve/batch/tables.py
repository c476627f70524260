"""Builds `results.csv` and `results-by-reader.csv` from the journal."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from orthoserve.analyses.registry import ANALYSES
from orthoserve.batch.decision_index import IndexedDecision, is_outdated, list_decisions
from orthoserve.batch.decisions import ResultKey, is_same_result, normalise_reader_name
from orthoserve.batch.file_names import READERS_TABLE_NAME, RESULTS_TABLE_NAME, replace_atomically
from orthoserve.batch.journal import InputFile, Journal, Run
from orthoserve.batch.spreadsheet import Row, format_rows, order_columns

OTHER_ROUTE_CODES = (
    *("wrong_anatomy", "wrong_modality", "wrong_view"),
    *("immature_skeleton", "mature_skeleton", "age_out_of_range"),
)
"""As in `auto`, these refusals are left out for an image that another route measured."""
RowBuilder = Callable[[list[Run], list[IndexedDecision]], Iterable[Row]]


class FormattedImage(NamedTuple):
    """One image's lines in a table with the header `columns`, at the image's `revision`."""

    revision: int
    used_columns: dict[str, None]
    columns: list[str]
    text: str


TableCache = dict[tuple[str, int], FormattedImage]
"""By table name and image id."""


def write_tables(journal: Journal, cache: TableCache | None = None) -> None:
    """Write the results table and, once any reader has decided, the table of all readers.

    With a `cache` from an earlier call, only the images that changed are formatted. Without one,
    memory does not grow with the table.
    """
    _write_table(journal, RESULTS_TABLE_NAME, _build_image_rows, cache)
    has_decisions = journal.execute("SELECT 1 FROM decisions WHERE name NOT NULL").fetchone()
    if has_decisions or journal.is_output(journal.directory / READERS_TABLE_NAME):
        _write_table(journal, READERS_TABLE_NAME, _build_reader_rows, cache)


def iterate_current_runs(runs: Sequence[Run]) -> Iterator[tuple[Run, set[str]]]:
    """Yield each of `runs` with the routes that no later one measured again."""
    for index, run in enumerate(runs):
        yield run, run.measured_routes.difference(*(r.measured_routes for r in runs[index + 1 :]))


def _write_table(
    journal: Journal, table_name: str, build_rows: RowBuilder, cache: TableCache | None
) -> None:
    """Make one pass for the columns and one for the rows.

    A column that appears between the two is left for the next call, which that change causes.
    """

    def load_rows(image: InputFile) -> list[Row]:
        rows = build_rows(journal.list_runs(image), list_decisions(journal, image))
        return [row | {"file": image.name, "source": str(image.source)} for row in rows]

    def find_cached(image: InputFile) -> FormattedImage | None:
        cached = (cache or {}).get((table_name, image.id))
        return cached if cached and cached.revision == image.revision else None

    used: dict[str, None] = {}
    for image in journal.iterate_images():
        cached = find_cached(image)
        used |= cached.used_columns if cached else _list_columns(load_rows(image))
    columns = order_columns(used)
    with (
        replace_atomically(journal.claim_table(table_name), journal.directory) as path,
        # The byte-order mark tells Excel that this is UTF-8.
        path.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file,
    ):
        file.write(format_rows([{column: column for column in columns}], columns))
        for image in journal.iterate_images():
            formatted = find_cached(image)
            if not formatted or formatted.columns != columns:
                rows = load_rows(image)
                text = format_rows(rows, columns)
                formatted = FormattedImage(image.revision, _list_columns(rows), columns, text)
                if cache is not None:
                    cache[table_name, image.id] = formatted
            file.write(formatted.text)


def _list_columns(rows: list[Row]) -> dict[str, None]:
    return dict.fromkeys(column for row in rows for column in row)


def _build_image_rows(runs: list[Run], decisions: list[IndexedDecision]) -> list[Row]:
    """Return one image's rows, in which the leading decisions replace the model's results."""
    leading, disagreements = _select_leading(decisions), _find_disagreements(decisions)
    rows = []
    for decision in leading:
        others = [
            other.reader
            for other in decisions
            if is_same_result(other.key, decision.key) and not other.is_by(decision.reader)
        ]
        other_readers = {"other_readers": "; ".join(dict.fromkeys(others))}
        rows += [row | other_readers for row in _build_decision_rows(decision, disagreements)]
    for run, routes in iterate_current_runs(runs):
        verdict = {"decision": "outdated"} if is_outdated(run.options, leading) else {}
        rows += [
            row | verdict
            for row in run.rows
            if row.get("route") in routes
            and not any(decision.replaces(_get_row_key(row)) for decision in leading)
        ]
    route_order = list(ANALYSES)
    rows.sort(key=lambda row: (route_order.index(str(row["route"])), row.get("pane") or 0))
    return rows + _build_refusal_rows(runs, rows)


def _build_refusal_rows(runs: list[Run], result_rows: list[Row]) -> list[Row]:
    """Return a row for each distinct refusal, unless a reader has since measured the image."""
    routes_by_refusal = defaultdict(list)
    is_measured = any(run.measured_routes for run in runs)
    for run in runs:
        for row in run.rows:
            if code := row.get("refusal"):
                is_obsolete = not is_measured or code in OTHER_ROUTE_CODES
                is_annotated = any(other["route"] == run.route for other in result_rows)
                if not (result_rows and (is_obsolete or is_annotated)):
                    routes_by_refusal[code, row["detail"]].append(run.route)
    return [
        {"refusal": code, "detail": detail, "refused_by": "; ".join(routes)}
        for (code, detail), routes in routes_by_refusal.items()
    ]


def _build_reader_rows(_: list[Run], decisions: list[IndexedDecision]) -> Iterator[Row]:
    disagreements = _find_disagreements(decisions)
    for decision in sorted(decisions, key=lambda decision: decision.key[0]):
        decided_at = {"decided_at": decision.decided_at.isoformat(timespec="seconds")}
        yield from (row | decided_at for row in _build_decision_rows(decision, disagreements))


def _build_decision_rows(
    decision: IndexedDecision, disagreements: dict[tuple[object, ...], str]
) -> Iterator[Row]:
    for row in decision.rows:
        yield row | {
            "reader": decision.reader,
            "decision": decision.verdict,
            "readers_disagree": disagreements.get(_get_row_identity(row), ""),
        }


def _select_leading(decisions: list[IndexedDecision]) -> list[IndexedDecision]:
    """Return the decisions of the latest reader who finished, or else of the latest reader.

    Others supply the results that this reader left alone, if they gave the same options.
    """
    by_reader = defaultdict(list)
    for decision in decisions:
        by_reader[normalise_reader_name(decision.reader)].append(decision)

    def rank_reader(group: list[IndexedDecision]) -> tuple[bool, object]:
        verdicts = {decision.verdict for decision in group} - {"recomputed"}
        return bool(verdicts) and "unfinished" not in verdicts, group[-1].decided_at

    first, *others = sorted(by_reader.values(), key=rank_reader, reverse=True) or [[]]
    leading = list(first)
    for group in others:
        leading += [
            decision
            for decision in group
            if decision.options == first[-1].options
            and not any(chosen.replaces(decision.key) for chosen in leading)
        ]
    return leading


def _find_disagreements(decisions: list[IndexedDecision]) -> dict[tuple[object, ...], str]:
    """Return, by row identity, the names of the values or labels on which readers differ.

    It is `result` where a reader who decided on the row's route has no such row, or removed it.
    """
    if len(decisions) < 2:
        return {}
    rows_by_identity = defaultdict(list)
    for decision in decisions:
        for row in decision.rows:
            rows_by_identity[_get_row_identity(row)].append(row)
    disagreements = {}
    for identity, rows in rows_by_identity.items():
        key = _get_row_key(rows[0])
        readers = {normalise_reader_name(d.reader) for d in decisions if d.replaces(key)}
        names = [
            name
            for name in (quantity.name for quantity in ANALYSES[key[0]].quantities)
            if len({(row.get(name), row.get(f"{name}_label")) for row in rows}) > 1
        ]
        disagreements[identity] = "; ".join(["result"] * (len(readers) > len(rows)) + names)
    return disagreements


def _get_row_identity(row: Row) -> tuple[object, ...]:
    return row["route"], row.get("pane"), row["side"]


def _get_row_key(row: Row) -> ResultKey:
    part = f"pane-{row['pane']}" if row.get("pane") else row["side"]
    return str(row["route"]), str(part) if part else None
