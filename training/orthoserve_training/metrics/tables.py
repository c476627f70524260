"""The figures of one evaluation set, from `metrics.json`, as tables of text."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from orthoserve_training.metrics.geometry import PCK_FRACTION, PCK_MM
from orthoserve_training.metrics.values import Row

MISSING = "–"
TRUTHS = {
    "simulation": "simulation",
    "model-labelled": "model-labelled",
    "clinical-readers": "clinical readers",
    "site": "your labels",
}
BY_SUBJECT = "Brackets hold 95% confidence intervals, from resampling whole subjects."
Columns = dict[str, Callable[[Row], str]]


class Table(NamedTuple):
    title: str
    method: str
    header: list[str]
    rows: list[list[str]]


def format_value(value: float | None, decimals: int = 2) -> str:
    return MISSING if value is None or math.isnan(value) else f"{value:z.{decimals}f}"


def format_estimate(estimate: Row | None, decimals: int) -> str:
    """Return `1.20 (0.95 to 1.51)`, or the value alone where subjects were too few."""
    if not estimate:
        return MISSING
    value, low, high = (
        format_value(v, decimals) for v in (estimate["value"], *estimate["interval"])
    )
    return value if MISSING in (value, low, high) else f"{value} ({low} to {high})"


def format_count(fraction: Row) -> str:
    return f"{fraction['count']} of {fraction['total']}"


def format_percentage(fraction: Row | None) -> str:
    return (
        f"{fraction['count'] / fraction['total']:.1%}"
        if fraction and fraction["total"]
        else MISSING
    )


def format_fraction(fraction: Row | None) -> str:
    if not (fraction and fraction["total"]):
        return MISSING
    return f"{format_count(fraction)} ({format_percentage(fraction)})"


def format_figure(figure: Row) -> str:
    if "fraction" in figure:
        return format_fraction(figure["fraction"])
    return format_value(figure["value"], figure["decimals"])


def format_title(title: str, unit: str) -> str:
    return title if unit == "1" else f"{title} ({unit})"


def count_decimals(unit: str) -> int:
    return 3 if unit == "1" else 2


def _format_limits(row: Row) -> str:
    limits = row.get("limits_of_agreement", ())
    return " to ".join(format_value(end, count_decimals(row["unit"])) for end in limits) or MISSING


def _format_reader_estimate(row: Row, key: str) -> str:
    return format_estimate(
        row[key], count_decimals(row["unit"] if row["statistic"] == "MAE" else "1")
    )


ANSWERED: Columns = {"Answered": lambda row: format_count(row["answered"])}
DETECTION: Columns = {
    "Sensitivity": lambda row: format_fraction(row.get("sensitivity")),
    "Specificity": lambda row: format_fraction(row.get("specificity")),
}
TABLES: dict[str, tuple[str, str, Columns]] = {
    "values": (
        "Measurements",
        "Differences are the pack's value less the truth, over the answered values. ICC is "
        f"two-way, for absolute agreement of single measures. {BY_SUBJECT}",
        {
            "Measurement": lambda row: format_title(row["title"], row["unit"]),
            **ANSWERED,
            "MAE": lambda row: format_estimate(row.get("mae"), count_decimals(row["unit"])),
            "RMSE": lambda row: format_value(row.get("rmse"), count_decimals(row["unit"])),
            "Bias": lambda row: format_estimate(row.get("bias"), count_decimals(row["unit"])),
            "95% limits of agreement": _format_limits,
            "ICC": lambda row: format_estimate(row.get("icc"), 3),
            "Inside 90% interval": lambda row: format_percentage(row.get("coverage")),
        },
    ),
    "thresholds": (
        "Thresholds",
        "An abnormal value that is not answered is a miss. Specificity is of the answered ones.",
        {"Threshold": lambda row: f"{row['title']} {row['condition']}", **DETECTION},
    ),
    "classes": (
        "Classes",
        "The true class is the one that was given, or else the one that the true values give. "
        "Sensitivity is to any abnormal class, and no answer is a miss, there and by true class. "
        f"The other figures are of the answered cases. {BY_SUBJECT}",
        {
            "Class": lambda row: row["title"],
            **ANSWERED,
            "Agreement": lambda row: format_percentage(row["agreement"]),
            "Cohen's kappa": lambda row: format_estimate(row.get("kappa"), 3),
            **DETECTION,
            "AUC": lambda row: format_value(row.get("auc"), 3),
            "Correct, by true class": lambda row: "; ".join(
                f"{label} {format_count(fraction)}" for label, fraction in row["recall"].items()
            ),
        },
    ),
    "readers": (
        "Between readers",
        "Every pair of readers of one hip, and the pack against each of the two on the same hips. "
        "A pair counts only where both placed a keypoint or gave the value: a confirmed one is "
        f"the pack's own. {BY_SUBJECT}",
        {
            "Measurement": lambda row: format_title(row["title"], row["unit"]),
            "Pairs": lambda row: str(row["pair_count"]),
            "Statistic": lambda row: row["statistic"],
            "Reader against reader": lambda row: _format_reader_estimate(row, "between_readers"),
            "Pack against one reader": lambda r: _format_reader_estimate(r, "pack_against_reader"),
        },
    ),
    "keypoints": (
        "Keypoints",
        "In PCK a withheld keypoint is a miss; so is a refused image, except in millimetres. One "
        "that the route leaves out by design is not counted. The diagonal is that of the box "
        "around the true keypoints.",
        {
            "Keypoint": lambda row: row["name"],
            **ANSWERED,
            "Mean distance (mm)": lambda row: format_value(row["millimetres"].get("mean")),
            f"PCK at {PCK_MM} mm": lambda row: format_percentage(row["millimetres"].get("pck")),
            "Mean distance (% of diagonal)": lambda row: format_value(
                row["percent_of_diagonal"].get("mean")
            ),
            f"PCK at {PCK_FRACTION:.0%} of diagonal": lambda row: format_percentage(
                row["percent_of_diagonal"].get("pck")
            ),
        },
    ),
    "contours": (
        "Contours",
        "Means over the answered contours. The ilium is compared as far as the pack outlines it.",
        {
            "Contour": lambda row: row["name"],
            **ANSWERED,
            "Dice": lambda row: format_value(row.get("dice"), 3),
            "Surface distance (pixels)": lambda row: format_value(row.get("surface_distance")),
            "Hausdorff (pixels)": lambda row: format_value(row.get("hausdorff")),
            "Median point-to-curve (% of shaft width)": lambda row: format_value(
                row.get("point_to_curve")
            ),
        },
    ),
    "figures": ("Outcomes", "", {"Outcome": lambda row: row["title"], "Result": format_figure}),
}
"""By the key of its rows in a set: a table's title, method and columns."""


def build_tables(subset: dict[str, Any]) -> dict[str, Table]:
    """Return the tables that have rows, by key, without the columns that hold nothing."""
    tables = {}
    for key, (title, method, columns) in TABLES.items():
        cells = {name: list(map(format_cell, subset[key])) for name, format_cell in columns.items()}
        cells = {name: column for name, column in cells.items() if set(column) - {MISSING}}
        if key == "keypoints" and subset["oks"]["map"] is not None:
            method += " OKS mAP is {map:.3f} and mAR {mar:.3f}.".format_map(subset["oks"])
        if cells:
            rows = [list(row) for row in zip(*cells.values(), strict=True)]
            tables[key] = Table(title, method, list(cells), rows)
    return tables


def describe_set(subset: dict[str, Any]) -> str:
    """Return the sentences that name a set's truth, size and refusals."""
    sentences = [f"Truth: {TRUTHS[subset['truth']]}."]
    if subset["image_count"]:
        sentences.append(
            f"{subset['image_count']} images of {subset['subject_count']} subjects, of which "
            f"{sum(subset['refusals'].values())} were refused."
        )
    return " ".join([*sentences, subset["note"]]).strip()
