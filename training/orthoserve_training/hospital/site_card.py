"""The card of a pack that a site made. It holds no name or identifier."""

from collections.abc import Iterator, Sequence

import numpy as np

from orthoserve.analyses.quantity import Quantity
from orthoserve.analyses.registry import ANALYSES
from orthoserve.result import NOTICE
from orthoserve.runtime.pack import Pack
from orthoserve_training.calibration import MIN_CALIBRATION_COUNT
from orthoserve_training.evaluation import EvaluationRecord, get_subject, pair_values
from orthoserve_training.hospital.names import is_class
from orthoserve_training.hospital.patients import Splits
from orthoserve_training.metrics.tables import (
    MISSING,
    count_decimals,
    format_estimate,
    format_title,
    format_value,
)
from orthoserve_training.metrics.values import estimate_statistic, pair_labels
from orthoserve_training.statistics import format_markdown_table
from orthoserve_training.truth import select_truth

Records = Sequence[EvaluationRecord]
HEADER = ["Measurement", "Answered before", "After", "Mean error before", "After", "Change"]
METHOD = (
    "Errors are on the hips that both packs answered. The change has a 95% confidence interval by "
    "patient, where there are enough. A confirmed value is that of the pack under review, which "
    "it favours; values that readers placed or gave are the fairer test."
)


def format_card(
    parent: Pack,
    pack: Pack,
    notes: list[str],
    splits: Splits | None = None,
    before: Records = (),
    after: Records = (),
    other_packs: Sequence[Pack] = (),
) -> str:
    """Return the Markdown. Without `splits`, as for the detector, it holds no figures."""
    manifest = pack.manifest
    paragraphs = [
        f"# {manifest.route}, version {manifest.version}",
        NOTICE,
        f"Made from {_describe_pack(parent)}, whose card names its own data. The licence stays "
        f"{manifest.licence}. The evidence is `{manifest.evidence}`.",
        "## How it was made",
        "\n".join(f"- {note}" for note in notes),
    ]
    for name, run in (
        manifest.training.items() if manifest.training != parent.manifest.training else ()
    ):
        paragraphs[-1] += (
            f"\n- `{name}` had {run['steps']} steps of {run['batch_size']}, and has the weights "
            f"of step {run['best_step']}."
        )
    if splits and splits.train:
        patient_count = len({record.subject for record in splits.train})
        paragraphs.append(
            f"{len(splits.train)} images of {patient_count} patients were for training."
        )
    if splits:
        paragraphs += _compare_packs(manifest.route, before, after)
        paragraphs += ["## Intervals", _describe_intervals(parent, pack)]
    if other_packs:
        names = " and ".join(map(_describe_pack, other_packs))
        paragraphs.append(f"It was checked with {names}. Serve it with the same.")
    return "\n\n".join(paragraphs) + "\n"


def _describe_pack(pack: Pack) -> str:
    return f"{pack.model.name} version {pack.model.version} (SHA-256 {pack.model.sha256})"


def _compare_packs(route: str, before: Records, after: Records) -> list[str]:
    if not after:
        return ["No labelled images checked it."]
    rows, regressions = [], []
    for is_placed, suffix in ((True, ""), (False, ", confirmed")):
        old, new = (
            [record._replace(truth=select_truth(record.truth, is_placed)) for record in records]
            for records in (before, after)
        )
        for quantity in ANALYSES[route].quantities:
            errors = zip(_list_errors(quantity, old), _list_errors(quantity, new), strict=True)
            for (title, subjects, old_errors), (_, _, new_errors) in errors:
                row, problems = _compare_errors(subjects, old_errors, new_errors, quantity)
                rows.append([title + suffix, *row])
                regressions += [f"- {title}{suffix}: {problem}." for problem in problems]
    refused = [sum(record.result is None for record in records) for records in (before, after)]
    patient_count = len({get_subject(record, index) for index, record in enumerate(after)})
    return [
        "## Before and after",
        f"{len(after)} images of {patient_count} patients were held out. {refused[0]} were refused "
        f"before, and {refused[1]} after.",
        format_markdown_table(HEADER, rows),
        METHOD,
        "\n".join(["**These got worse:**", "", *regressions])
        if regressions
        else "No measurement got worse.",
    ]


def _list_errors(
    quantity: Quantity, records: Records
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield a title, each truth's subject and each absolute error, which is NaN with no answer."""
    pairs = pair_values(records, quantity.name)
    if len(pairs.true):
        yield format_title(quantity.title, quantity.unit), pairs.subjects, abs(pairs.errors)
    predicted, true, subjects, _ = pair_labels(quantity, records)
    if len(true) and is_class(quantity):
        errors = np.where(predicted == "", np.nan, predicted != true)
        yield f"{quantity.title}, fraction in the wrong class", subjects, errors


def _compare_errors(
    subjects: np.ndarray, old: np.ndarray, new: np.ndarray, quantity: Quantity
) -> tuple[list[str], list[str]]:
    """Return the cells of a row, and the ways in which it got worse."""
    old_count, new_count = (np.isfinite(errors).sum() for errors in (old, new))
    row, problems = [f"{count} of {len(subjects)}" for count in (old_count, new_count)], []
    if new_count < old_count:
        problems.append(f"{new_count} are answered, where {old_count} were")
    if not (in_both := np.isfinite(old + new)).any():
        return [*row, *[MISSING] * 3], problems
    decimals = count_decimals(quantity.unit)
    old_mean, new_mean = (format_value(errors[in_both].mean(), decimals) for errors in (old, new))
    if float(new_mean) > float(old_mean):
        problems.append(f"the mean error rose from {old_mean} to {new_mean}")
    change = estimate_statistic(np.mean, subjects[in_both], (new - old)[in_both])
    return [*row, old_mean, new_mean, format_estimate(change, decimals)], problems


def _describe_intervals(parent: Pack, pack: Pack) -> str:
    calibration, titles = pack.manifest.calibration, ANALYSES[pack.manifest.route].titles
    if calibration and calibration == parent.manifest.calibration:
        return "The intervals are those of the pack that it was made from."
    reason = f"fewer than {MIN_CALIBRATION_COUNT} held-out values were there to calibrate"
    if not calibration:
        return f"No measurement has an interval, because {reason} any."
    text = (
        f"The intervals of {', '.join(titles[name] for name in calibration)} were calibrated on "
        "held-out images, so run `orthoserve evaluate` on others to test them."
    )
    lost = parent.manifest.calibration.keys() - calibration.keys()
    if lost_titles := ", ".join(title for name, title in titles.items() if name in lost):
        text += f" These have no interval, because {reason} it: {lost_titles}."
    return text
