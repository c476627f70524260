"""Writes docs/codes.md from the routes' declarations."""

from pathlib import Path

from orthoserve.analyses.codes import EVERY_ROUTE, Codes
from orthoserve.analyses.registry import ANALYSES

PAGE = Path(__file__).parents[1] / "docs/codes.md"
OPENING = """# Warnings, flags and reasons

A **warning** is a sentence for the reader, with a stable code. A **flag** is something that the
model saw and geometry cannot. A **reason** says why a value is null, and any flag can be one.
`<name>` stands for a keypoint or a contour. Refusals are under [errors](api.md#errors).
`make docs` writes this page.
"""


def render_section(title: str, codes: Codes) -> str:
    kinds = {"Warning": codes.warnings, "Flag": codes.flags, "Reason": codes.reasons}
    rows = [
        f"| {kind} | `{code}` | {meaning} |"
        for kind, meanings in kinds.items()
        for code, meaning in sorted(meanings.items())
    ]
    return "\n".join([f"## {title}", "", "| Kind | Code | Meaning |", "|---|---|---|", *rows, ""])


def render_page() -> str:
    own = [render_section(route, analysis.codes) for route, analysis in ANALYSES.items()]
    return "\n".join([OPENING, render_section("Every route", EVERY_ROUTE), *own])


if __name__ == "__main__":
    PAGE.write_text(render_page(), "utf-8")
