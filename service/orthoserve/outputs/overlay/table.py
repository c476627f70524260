"""The text above and below the image, where it cannot hide a joint.

Both panels are laid out for a width of DESIGN_WIDTH, and scaled when drawn.
"""

import math
from itertools import batched

import numpy as np

from orthoserve.analyses.drawing_builder import GREY, WHITE
from orthoserve.analyses.quantity import Colour, Quantity
from orthoserve.outputs.formatting import format_legend, format_signs
from orthoserve.outputs.impression import build_impression
from orthoserve.outputs.overlay.text import BOLD, REGULAR, draw_text, measure_text_width, wrap_text
from orthoserve.outputs.summary import Section, Summary, Value
from orthoserve.outputs.text import (
    collect_image_notes,
    format_positioning_line,
    format_review_lines,
    format_sentences,
)
from orthoserve.result import NOTICE, Severity

BACKGROUND, RULE_INTENSITY, MUTED = 22, 70, (160, 165, 170)
AMBER, RED = (255, 200, 90), (255, 125, 110)
MARK_COLOURS: dict[Severity | None, Colour] = {None: WHITE, "borderline": AMBER, "abnormal": RED}
DESIGN_WIDTH, MARGIN, HEADING_WIDTH = 1280, 14, 84
TEXT_WIDTH = DESIGN_WIDTH - 60
"""Narrower than the panel, since font sizes are rounded when they are scaled."""
MAX_COLUMN_COUNT, MAX_COLUMN_WIDTH = 9, 220
HEADER_HEIGHT, ROW_HEIGHT, NOTE_HEIGHT, FOOTER_HEIGHT = 32, 62, 21, 54
BANNER_TEXT_SIZE, BANNER_LINE_HEIGHT, NOTE_TEXT_SIZE = 19, 26, 15


class Banner:
    """The impression, in the colour of its most severe mark."""

    def __init__(self, summary: Summary) -> None:
        text, self._mark = build_impression(summary)
        self._lines = wrap_text(text, BANNER_TEXT_SIZE, TEXT_WIDTH, BOLD)
        self.height = BANNER_LINE_HEIGHT * len(self._lines) + MARGIN

    def draw(self, pixels: np.ndarray) -> None:
        panel, colour = _Panel(pixels), MARK_COLOURS[self._mark]
        for number, line in enumerate(self._lines, 1):
            panel.draw_text(
                line, MARGIN, number * BANNER_LINE_HEIGHT, BANNER_TEXT_SIZE, colour, BOLD
            )


class Table:
    """A row for each limb and a column for each quantity that applies, then the notes.

    Columns past MAX_COLUMN_COUNT continue in a further band below, so that text keeps its size.
    """

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._rows = [section for section in summary.sections if not section.not_assessed_reason]
        printed = {value.quantity.name for row in self._rows for value in row.printed_values}
        columns = {
            v.quantity.name: v.quantity for v in summary.values if v.quantity.name in printed
        }
        band_count = math.ceil(len(columns) / MAX_COLUMN_COUNT) or 1
        self._column_count = math.ceil(len(columns) / band_count) or 1
        self._bands = list(batched(columns.values(), self._column_count, strict=False))
        paragraphs = [
            *format_review_lines(summary),
            format_positioning_line(summary),
            " ".join([*format_sentences(summary.unsided_values), *collect_image_notes(summary)]),
        ]
        self._notes = [
            line for text in paragraphs for line in wrap_text(text, NOTE_TEXT_SIZE, TEXT_WIDTH)
        ]
        self._band_height = HEADER_HEIGHT + ROW_HEIGHT * len(self._rows)
        self._notes_top = self._band_height * len(self._bands)
        self.height = self._notes_top + NOTE_HEIGHT * len(self._notes) + FOOTER_HEIGHT

    def draw(self, pixels: np.ndarray) -> None:
        panel = _Panel(pixels)
        for index, columns in enumerate(self._bands):
            self._draw_band(panel, columns, index * self._band_height)
        self._draw_footer(panel)

    def _draw_band(self, panel: _Panel, columns: tuple[Quantity, ...], top: int) -> None:
        width = min((DESIGN_WIDTH - HEADING_WIDTH) / self._column_count, MAX_COLUMN_WIDTH)
        lefts = {quantity.name: HEADING_WIDTH + i * width for i, quantity in enumerate(columns)}
        for quantity in columns:
            colour = quantity.colour or GREY
            panel.draw_text(quantity.title, lefts[quantity.name], top + 23, 15, colour, BOLD, width)
        for index, section in enumerate(self._rows):
            y = top + HEADER_HEIGHT + ROW_HEIGHT * index
            panel.draw_rule(y)
            _draw_heading(panel, section, y)
            for value in section.printed_values:
                if value.quantity.name in lefts:
                    _draw_cell(panel, value, lefts[value.quantity.name], y, width)
        panel.draw_rule(top + self._band_height)

    def _draw_footer(self, panel: _Panel) -> None:
        y, results = self._notes_top, [outcome.result for outcome in self._summary.outcomes]
        for line in self._notes:
            y += NOTE_HEIGHT
            panel.draw_text(line, MARGIN, y, NOTE_TEXT_SIZE, GREY)
        panel.draw_text(format_legend(*results), MARGIN, y + 24, 13, MUTED)
        panel.draw_text(NOTICE, MARGIN, y + 45, 15, WHITE, BOLD)
        models = dict.fromkeys(f"{result.model.name} {result.model.version}" for result in results)
        credit = f"Orthoserve {', '.join(models)}"
        x = max(DESIGN_WIDTH - 30 - measure_text_width(credit, 13), DESIGN_WIDTH / 3)
        panel.draw_text(credit, x, y + 45, 13, MUTED, max_width=DESIGN_WIDTH - x)


def _draw_heading(panel: _Panel, section: Section, y: int) -> None:
    side = (section.side or "side?").capitalize()
    panel.draw_text(side, MARGIN, y + 25, 19, WHITE, BOLD)
    if section.pane:
        panel.draw_text(f"picture {section.pane}", MARGIN, y + 43, 13, MUTED)


def _draw_cell(panel: _Panel, value: Value, x: float, y: int, width: float) -> None:
    measurement, cell = value.measurement, value.cell
    colour, weight = MARK_COLOURS[measurement.mark], BOLD if measurement.mark else REGULAR
    panel.draw_text(cell.text + format_signs(measurement), x, y + 24, 20, colour, weight, width)
    panel.draw_text(cell.detail, x, y + 40, 13, MUTED, max_width=width)
    panel.draw_text(cell.label, x, y + 56, 14, colour, max_width=width)


class _Panel:
    """Draws into `pixels` in design coordinates."""

    def __init__(self, pixels: np.ndarray) -> None:
        self._pixels, self._scale = pixels, pixels.shape[1] / DESIGN_WIDTH
        pixels.fill(BACKGROUND)

    def draw_text(
        self,
        text: str,
        x: float,
        baseline: float,
        size: float,
        colour: Colour,
        weight: int = REGULAR,
        max_width: float = DESIGN_WIDTH - MARGIN,
    ) -> None:
        """Draw `text`, at a smaller `size` if it would be wider than `max_width`."""
        if not text or not self._pixels.size:
            return
        size *= min((max_width - 6) / max(measure_text_width(text, round(size), weight), 1), 1)
        scale = self._scale
        font_size = max(int(size * scale + 0.3), 3)
        draw_text(self._pixels, text, x * scale, baseline * scale, font_size, colour, weight)

    def draw_rule(self, y: float) -> None:
        row = round(y * self._scale)
        self._pixels[row : row + 1] = RULE_INTENSITY
