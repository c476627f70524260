"""The side and the view that a line of screen text names, if the line is a caption.

A screen also shows names, titles, diagnoses, settings and soft keys. Only a line that is nothing
but a side, a joint and a view names a side, and a short word for a side needs a word beside it that
is no part of a name.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from orthoserve.result import SIDES, Side


def _split(words: str) -> frozenset[str]:
    return frozenset(words.split())


JOINTS = _split("HIP HUFTE HUEFTE HUFTGELENK HANCHE CADERA QUADRIL HEUP HOFT FEM FEMORAL 髋")
CORONAL = _split("COR CORO CORONAL CORONALE KORONAR")
TRANSVERSE = _split("TRANS TRANSVERSE TRANSVERSAL TRV TRANSV AXIAL")
STRESS = _split("STRESS STRESSED BARLOW ORTOLANI PUSH")
POSITIONS = _split("FLEX FLEXED FLEXION NEUT NEUTRAL EXT EXTENDED ABD ADD REST SAG RELAXED")
UNAMBIGUOUS = JOINTS | CORONAL | TRANSVERSE | _split("STRESS FLEX FLEXED FLEXION NEUT NEUTRAL")
"""The words that make a line a caption. The rest of the vocabulary also occurs in names."""
ABBREVIATIONS = (
    ("R", "L", UNAMBIGUOUS),
    ("RE", "LI", _split("HUFTE HUEFTE HUFTGELENK HEUP KORONAR CORONAL")),
    ("DER DCHA", "IZQ IZDA", _split("CADERA")),
    ("DX", "SX", _split("ANCA HOFT")),
    ("D", "G", _split("HANCHE")),
)
"""The words for right and for left, and the words of which one must be on their line."""
FULL_SIDES = (
    "RIGHT RT RECHTS RECHTE RECHTER DROIT DROITE DERECHA DESTRA DIREITO DIREITA 右",
    "LEFT LT LINKS LINKE LINKER GAUCHE IZQUIERDA SINISTRA ESQUERDO ESQUERDA 左",
)
SIDE_WORDS: dict[str, tuple[Side, frozenset[str]]] = {
    word: (side, companions)
    for *pair, companions in (*ABBREVIATIONS, (*FULL_SIDES, frozenset[str]()))
    for side, words in zip(SIDES, pair, strict=True)
    for word in words.split()
}
VOCABULARY = frozenset(SIDE_WORDS).union(
    UNAMBIGUOUS, STRESS, POSITIONS, _split("ANCA HEAD JOINT VIEW LONG GRAF ALPHA BETA 侧 关节")
)
FIRST_WORDS = VOCABULARY | _split("W WITH POST DYNAMIC")
NEGATED_STRESS = re.compile(
    r"\b(?:NO|NON|UN|WITHOUT|W/?[O0]|PRE|OHNE|SANS|SIN|SENZA|SEM)\W*(?:STRESS(?:ED)?|PUSH|BARLOW)"
)
WITH_STRESS = re.compile(r"\b(?:W|WITH|POST)\W*(?=STRESS|PUSH|BARLOW)")
JOINED_WORDS = re.compile(r"RIGHT|LEFT|RT|LT|HIP|CORONAL|COR|TRANS|STRESS|FLEX|[左右侧髋]|关节")
"""Those between which the recogniser drops a space, or Chinese has none."""
TRAILING_CURSOR = re.compile(r"\s[|Il1_]\s*$")
PREFIX_LENGTH = 3


class Caption(NamedTuple):
    side: Side | None = None
    """None also where the screen names both."""
    is_stress: bool = False
    is_transverse: bool = False


class CaptionLine(NamedTuple):
    """All that is kept of one line. It holds none of the line's text."""

    sides: frozenset[Side] = frozenset()
    is_qualified: bool = False
    """It names a joint or a view too, so it is no soft key, initials or surname."""
    is_capitalised_label: bool = False
    """It is RIGHT or LEFT alone, in capitals."""
    is_stress: bool = False
    is_transverse: bool = False
    is_coronal: bool = False


def can_start_caption(text: str) -> bool:
    """Return whether `text`, the first few letters of a line, can begin a caption or is empty."""
    words = _tokenise(text)
    if not words or words[0] in FIRST_WORDS or JOINED_WORDS.match(words[0]):
        return True
    return any(word.startswith(words[0][:PREFIX_LENGTH]) for word in FIRST_WORDS)


def parse_line(text: str) -> CaptionLine | None:
    """Return what `text` names, or None if it is no caption."""
    words = _tokenise(TRAILING_CURSOR.sub("", text))
    word_set = frozenset(words)
    has_name_punctuation = "^" in text or (re.search(r"[,.:;]", text) and not word_set & JOINTS)
    if (
        not words
        or words[0] not in FIRST_WORDS
        or (has_name_punctuation and not word_set & UNAMBIGUOUS)
    ):
        return None
    named = [SIDE_WORDS[word] for word in words if word in SIDE_WORDS]
    is_caption = word_set <= VOCABULARY and not has_name_punctuation
    is_caption = is_caption and all(not needed or needed & word_set for _, needed in named)
    # Free text still withholds a grade, but only by a word that is no surname.
    view_words = word_set if is_caption or word_set & JOINTS else word_set & UNAMBIGUOUS
    if not is_caption and not view_words & (STRESS | TRANSVERSE | CORONAL):
        return None
    return CaptionLine(
        sides=frozenset(side for side, _ in named if is_caption),
        is_qualified=bool(word_set & UNAMBIGUOUS) or any(needed for _, needed in named),
        is_capitalised_label=text.strip() in ("RIGHT", "LEFT"),
        is_stress=bool(view_words & STRESS),
        is_transverse=bool(view_words & TRANSVERSE),
        is_coronal=bool(view_words & CORONAL),
    )


def combine_lines(lines: Iterable[CaptionLine]) -> Caption:
    """Return the caption of a screen with `lines`. A qualified side outranks a side alone."""
    lines = list(lines)
    with_side = [line for line in lines if line.sides]
    qualified = [line for line in with_side if line.is_qualified]
    sides = {side for line in qualified or with_side for side in line.sides}
    is_coronal = any(line.is_coronal for line in lines)
    return Caption(
        sides.pop() if len(sides) == 1 else None,
        any(line.is_stress for line in lines),
        any(line.is_transverse for line in lines) and not is_coronal,
    )


def _tokenise(text: str) -> list[str]:
    """Return the words of `text` in capitals, without accents. A negated stress is REST."""
    decomposed = unicodedata.normalize("NFKD", text.upper())
    letters = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    letters = WITH_STRESS.sub("", NEGATED_STRESS.sub("REST", letters))
    words = []
    for word in re.findall(r"[^\W_]+", letters):
        parts = JOINED_WORDS.findall(word)
        words += parts if "".join(parts) == word else [word]
    return words
