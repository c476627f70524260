import re

import pytest

import codes_page
from orthoserve.analyses.registry import ANALYSES
from orthoserve.engine import list_required_packs
from orthoserve_training.card import fill_documents
from running import ROOT

MODELS = ROOT / "models/orthoserve_models"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")]
PAGES += ROOT.glob("models/orthoserve_models/*/CARD.md")
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")


def test_cards_and_readme_hold_the_figures_of_the_bundled_packs():
    documents = fill_documents(MODELS, ROOT / "README.md")
    assert len(documents) == len(list_required_packs(ANALYSES)) + 1
    for path, expected in documents.items():
        assert path.read_text("utf-8") == expected, "Run `make docs`."


def test_codes_page_is_current():
    assert codes_page.PAGE.read_text("utf-8") == codes_page.render_page(), "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    for path, anchor in LINK.findall(page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in anchors, f"{path}#{anchor}"
