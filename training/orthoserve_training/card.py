"""Fills the model cards and the README's table of figures from each pack's `metrics.json`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from orthoserve.errors import SetupError
from orthoserve.runtime.pack import compute_file_sha256
from orthoserve_training.metrics import METRICS_FILE, Metrics
from orthoserve_training.metrics.tables import (
    TRUTHS,
    build_tables,
    count_decimals,
    describe_set,
    format_count,
    format_figure,
    format_percentage,
    format_value,
)
from orthoserve_training.statistics import format_markdown_table

FIGURES_BLOCK = re.compile(r"<!-- figures of [\w ]* -->.*?<!-- end of figures -->", re.DOTALL)
UNIT_SYMBOLS = {"deg": "°", "mm": " mm", "%": " points", "1": ""}
CARD_COLUMNS_OMITTED = ("RMSE", "95% limits of agreement")
"""A card also omits each keypoint's own row. All are in `metrics.json`."""


def format_figures(metrics: Metrics) -> str:
    """Return a card's figures in Markdown."""
    blocks = []
    for subset in metrics["sets"]:
        blocks += [f"### {subset['name']}", describe_set(subset)]
        for key, (_, _, header, rows) in build_tables(subset).items():
            kept = [index for index, name in enumerate(header) if name not in CARD_COLUMNS_OMITTED]
            lines = [header, *(rows[:1] if key == "keypoints" else rows)]
            header, *rows = ([line[index] for index in kept] for line in lines)
            blocks.append(format_markdown_table(header, rows))
    return "\n\n".join(blocks)


def fill_card(text: str, metrics: Metrics) -> str:
    return _replace_block(text, f"pack {metrics['pack']['sha256']}", format_figures(metrics))


def fill_readme(text: str, metrics_by_card: dict[str, Metrics]) -> str:
    """Return the README with each pack's headline figures. A key is the link to its card."""
    rows = []
    for card, metrics in metrics_by_card.items():
        link = f"[`{metrics['pack']['name']}`]({card})"
        for subset in metrics["sets"]:
            if results := list(_format_headlines(subset)):
                rows.append([link, subset["name"], TRUTHS[subset["truth"]], ". ".join(results)])
                link = ""
    table = format_markdown_table(["Pack", "Test set", "Truth", "Result"], rows)
    return _replace_block(text, "every pack", table)


def _format_headlines(subset: Metrics) -> Iterator[str]:
    values, classes = ({row["name"]: row for row in subset[key]} for key in ("values", "classes"))
    figures = {figure["title"]: figure for figure in subset["figures"]}
    for name in subset["headline"]:
        if name in figures:
            yield f"{name}: {format_figure(figures[name])}"
        elif (row := classes.get(name)) and (row["unit"] == "1" or name not in values):
            result = f"{format_percentage(row['agreement'])} correct"
            yield f"{row['title']}: {result}, {format_count(row['answered'])} answered"
        elif (row := values.get(name)) and "mae" in row:
            error = format_value(row["mae"]["value"], count_decimals(row["unit"]))
            result = f"mean error {error}{UNIT_SYMBOLS[row['unit']]}"
            yield f"{row['title']}: {result}, {format_count(row['answered'])} answered"


def _replace_block(text: str, subject: str, content: str) -> str:
    block = f"<!-- figures of {subject} -->\n\n{content}\n\n<!-- end of figures -->"
    replaced, count = FIGURES_BLOCK.subn(lambda _: block, text, count=1)
    if not count:
        raise SetupError(
            f"There is no block from `<!-- figures of {subject} -->` to `<!-- end of figures -->`."
        )
    return replaced


def read_metrics(pack: Path) -> Metrics:
    """Return the metrics in the directory `pack`, which must have been measured on that pack."""
    metrics = json.loads((pack / METRICS_FILE).read_bytes())
    if metrics["pack"]["sha256"] != compute_file_sha256(pack / "pack.json"):
        raise SetupError(f"{pack / METRICS_FILE} is of another pack. Run `bundled evaluate`.")
    return metrics


def fill_documents(models: Path, readme: Path | None) -> dict[Path, str]:
    """Return the text that each card under `models`, and `readme`, should have."""
    by_card = {
        path.with_name("CARD.md"): read_metrics(path.parent)
        for path in sorted(models.glob(f"*/{METRICS_FILE}"))
    }
    texts = {card: fill_card(card.read_text("utf-8"), m) for card, m in by_card.items()}
    if readme:
        root = readme.resolve().parent
        links = {
            c.resolve().relative_to(root, walk_up=True).as_posix(): m for c, m in by_card.items()
        }
        texts[readme] = fill_readme(readme.read_text("utf-8"), links)
    return texts
