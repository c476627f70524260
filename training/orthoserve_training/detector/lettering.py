"""Drawn side markers, and the other text that radiographs carry."""

import string
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONT_NAMES = (
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSansCondensed-Bold", "DejaVuSansMono"),
    *("LiberationSans-Regular", "LiberationSans-Bold", "OpenSans-Light", "OpenSans-ExtraBold"),
    *("OpenSans-CondBold", "DejaVuSerif-Bold", "LiberationSerif-Regular", "LiberationSerif-Bold"),
    *("LiberationMono-Regular", "LiberationMono-Bold"),
)
"""Those that are installed are used, with Pillow's own."""
CAP_HEIGHT, CANVAS_SHAPE = 28, (140, 252)
LETTER_WEIGHTS = {"R": 0.33, "L": 0.33, "D": 0.12, "G": 0.055, "E": 0.065, "I": 0.04, "S": 0.06}
SIDE_WORDS = {
    "R": ("RT", "Rt", "RIGHT", "Right"),
    "L": ("LT", "Lt", "LEFT", "Left"),
    "D": ("DER", "DIR"),
    "E": ("ESQ",),
    "I": ("IZQ",),
}
WORDS = (
    *("AP", "PA", "ap", "SUPINE", "ERECT", "PORTABLE", "STANDING", "PELVIS", "HIP", "FROG", "LAT"),
    *("MOBILE", "LEG", "Pelvis", "Supine", "Lossy", "DR", "CR", "DX", "POST OP", "HBL", "RED DOT"),
    *("L4", "L5", "S1", "ROI", "LUT", "SID", "ID", "Se: 1", "Im: 1", "10 cm", "WT BEARING"),
)
OTHER_CHARACTERS = "ABCFHJKMNOPQTUVWXYZABFHPT0123456789ab+*<=#"


class Lettering(NamedTuple):
    """Text on a canvas whose centre is that of the main token."""

    canvas: np.ndarray
    letter: str | None
    """The side letter that the token stands for."""
    half_size: np.ndarray
    """Of the main token, in cap heights."""

    @property
    def radius(self) -> float:
        """Of its disc in the detector's mask, in cap heights."""
        return max(0.6, 0.7 * float(self.half_size[0]))


class LetteringPool:
    """Seeded letterings, each rendered once: rendering takes longer than the rest of a sample."""

    def __init__(self, sample: Callable[[np.random.Generator], Lettering], size: int) -> None:
        self._size = size
        self._render = cache(lambda seed: sample(np.random.default_rng(seed)))

    def choose_lettering(self, rng: np.random.Generator) -> Lettering:
        return self._render(int(rng.integers(self._size)))


@cache
def load_fonts() -> list[ImageFont.FreeTypeFont]:
    fonts = [ImageFont.load_default(40)]
    for name in FONT_NAMES:
        with suppress(OSError):
            fonts.append(ImageFont.truetype(f"{name}.ttf", 40))
    return fonts  # type: ignore[return-value]


@lru_cache(4096)
def render_text(text: str, font_index: int, stroke_width: int = 0) -> np.ndarray:
    """Return `text` as uint8 opacities, tightly cropped, with capitals `CAP_HEIGHT` high."""
    font = load_fonts()[font_index]
    left, top, right, bottom = map(int, font.getbbox(text, stroke_width=stroke_width))
    image = Image.new("L", (right - left + 1, bottom - top + 1))
    ImageDraw.Draw(image).text((-left, -top), text, 255, font, stroke_width=stroke_width)
    _, cap_top, _, cap_bottom = font.getbbox("H", stroke_width=stroke_width)
    scale = CAP_HEIGHT / (cap_bottom - cap_top)
    return _resize(np.asarray(image.crop(image.getbbox())), scale, scale)


def sample_marker(rng: np.random.Generator, real_glyphs: dict[str, list[np.ndarray]]) -> Lettering:
    """Return a side letter or word, often with initials, a position or a frame beside it."""
    letter = str(rng.choice(list(LETTER_WEIGHTS), p=list(LETTER_WEIGHTS.values())))
    font = int(rng.integers(len(load_fonts())))
    if letter in SIDE_WORDS and rng.random() < (0.5 if letter == "I" else 0.14):
        glyph = render_text(str(rng.choice(SIDE_WORDS[letter])), font)
    elif real_glyphs.get(letter) and rng.random() < 0.2:
        glyph = real_glyphs[letter][rng.integers(len(real_glyphs[letter]))]
    else:
        glyph = render_text(letter, font, int(rng.choice([0, 0, 0, 1, 2])))
        # Without serifs an I cannot be told from a wire or a clip.
        if (
            letter == "I"
            and glyph[0].astype(bool).sum() < 2 * glyph[CAP_HEIGHT // 2].astype(bool).sum()
        ):
            return _decorate_glyph(glyph, None, font, rng)
    return _decorate_glyph(glyph, letter, font, rng)


def sample_other_token(rng: np.random.Generator) -> Lettering:
    """Return a character or a word that names no side."""
    font = int(rng.integers(len(load_fonts())))
    text = str(rng.choice(list(OTHER_CHARACTERS))) if rng.random() < 0.5 else sample_word(rng)
    return _decorate_glyph(render_text(text, font, int(rng.random() < 0.2)), None, font, rng)


def sample_embedded_letter(rng: np.random.Generator) -> Lettering:
    """Return a side letter inside a word, a name or a viewer's window level, which is no marker."""
    font, letter = int(rng.integers(len(load_fonts()))), str(rng.choice(list("RRRLLLDGEIS")))
    number, word, other = rng.integers(100, 4096), sample_word(rng), sample_word(rng)
    contexts = [(word, ""), (word, other), ("", f"{word}x"), ("", f"EN{word}"), ("", f":{number}")]
    contexts += [("", f": {number}"), (f"{number} ", f" {number}"), ("", f" = {number}")]
    contexts += [(f"{word} ", f". {other}"), (f"{word} ", f" {other}"), (f"{word}, ", "")]
    before, after = contexts[rng.integers(len(contexts))]
    line, face = render_text(f"{before}{letter}{after}", font), load_fonts()[font]
    position = face.getlength(before) + face.getlength(letter) / 2
    canvas = np.zeros(CANVAS_SHAPE, np.uint8)
    offset = line.shape[1] * (0.5 - position / face.getlength(f"{before}{letter}{after}"))
    _paste_glyph(canvas, line, offset, 0)
    return Lettering(canvas, None, np.array([0.4, 0.5]))


def sample_word(rng: np.random.Generator) -> str:
    if rng.random() < 0.5:
        return str(rng.choice(WORDS))
    alphabet = [string.ascii_uppercase + "RLRLDS", string.digits, string.ascii_lowercase]
    characters = list(alphabet[rng.choice(3, p=[0.65, 0.2, 0.15])])
    word = "".join(rng.choice(characters, rng.choice([2, 2, 3, 3, 4, 6])))
    return "AP" if any(word in words for words in SIDE_WORDS.values()) else word


def draw_lettering(
    pixels: np.ndarray,
    lettering: Lettering,
    centre: np.ndarray,
    cap_height: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Draw `lettering` on `pixels` (about 0 to 1) as a digital, lead or cut-out marker.

    `cap_height` is its size along x and y, in pixels. Half of them are mirrored.
    """
    style = rng.choice(["digital", "lead", "plate"], p=[0.48, 0.34, 0.18])
    angle = rng.normal(0, 2 if style == "digital" else 9)
    # Other letters resemble each other when rotated.
    if lettering.letter in ("R", "L") and rng.random() < 0.3:
        angle += 90 * rng.integers(1, 4) + rng.normal(0, 10) * (style != "digital")
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    axes = cap_height[:, None] * np.array([[cos, -sin], [sin, cos]]) * [rng.choice([-1, 1]), 1]
    opacity = _warp_canvas(lettering.canvas, axes, centre, pixels.shape)
    background = float((pixels * opacity).sum() / (opacity.sum() + 1e-6))
    level = rng.uniform(min(background + 0.3, 1.1), 1.25)
    if style == "plate" or (style == "lead" and rng.random() < 0.3):
        plate = np.zeros(CANVAS_SHAPE, np.uint8)
        half_size = (lettering.half_size + rng.uniform(0.12, 0.6, 2)) * CAP_HEIGHT
        middle = np.array(CANVAS_SHAPE[::-1]) / 2
        low, high = (middle + sign * half_size for sign in (-1, 1))
        cv2.rectangle(plate, low.astype(int).tolist(), high.astype(int).tolist(), 255, cv2.FILLED)
        plate_opacity = _warp_canvas(plate, axes, centre, pixels.shape)
        if style == "plate":
            level = rng.uniform(min(background + 0.2, 1), 1.2)
            pixels += plate_opacity * (np.float32(level) - pixels)
            dark = rng.uniform(0, 1) ** 2 * min(background, level - 0.3)
            pixels += opacity * plate_opacity * (np.float32(dark) - pixels)
            return
        pixels += plate_opacity * np.float32(rng.uniform(0.02, 0.12))
    if style == "digital" and (background > 0.85 or rng.random() < 0.1 * (background > 0.3)):
        level = 0
    elif style == "digital" and rng.random() < 0.3:
        shadow = _warp_canvas(lettering.canvas, axes, centre + 0.08 * cap_height, pixels.shape)
        pixels *= 1 - shadow
    pixels += opacity * (np.float32(level) - pixels)


def draw_caption(region: np.ndarray, height: float, rng: np.random.Generator) -> None:
    """Fill `region` with lines of text `height` pixels high, on a plain band or on its pixels."""
    level = rng.choice([0, 1.05]) if rng.random() < 0.6 else None
    region[:] = region if level is None else level
    layer, scale = np.zeros(region.shape, np.uint8), height / CAP_HEIGHT
    for top in np.arange(height, len(region), 1.7 * height):
        line = _resize(_render_line(int(rng.integers(60))), scale, scale)
        _paste_glyph(layer, line, rng.normal(0, 20), top - len(region) / 2)
    region += layer * np.float32(1 / 255) * (np.float32(0 if level else 1) - region)


@cache
def _render_line(seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    words = [sample_word(rng).lower() for _ in range(rng.integers(2, 14))]
    return render_text(" ".join(words).capitalize(), seed % len(load_fonts()))


def _decorate_glyph(
    glyph: np.ndarray, letter: str | None, font: int, rng: np.random.Generator
) -> Lettering:
    canvas = np.zeros(CANVAS_SHAPE, np.uint8)
    glyph = _resize(glyph, rng.uniform(0.8, 1.2), 1)
    _paste_glyph(canvas, glyph, 0, 0)
    height, width = glyph.shape
    for _ in range(rng.choice([0, 1, 2], p=[0.55, 0.35, 0.1])):
        scale, is_inline = rng.uniform(0.3, 1), rng.random() < 0.3
        word = render_text(sample_word(rng), font)
        word = _resize(word, scale, scale)
        if is_inline:
            x = (width + word.shape[1]) / 2 + rng.uniform(0.45, 0.9) * CAP_HEIGHT
            _paste_glyph(canvas, word, x, (height - len(word)) / 2)
            break
        y = (height + len(word)) / 2 + rng.uniform(0.12, 0.7) * CAP_HEIGHT
        x = rng.choice([0, (word.shape[1] - width) / 2])
        _paste_glyph(canvas, word, x, y * rng.choice([1, 1, 1, -1]))
    middle, frame = (CANVAS_SHAPE[1] // 2, CANVAS_SHAPE[0] // 2), rng.random()
    radius, thickness = (
        int(np.hypot(height, width) * rng.uniform(0.6, 0.8)),
        int(rng.integers(1, 5)),
    )
    if frame < 0.06:
        cv2.circle(canvas, middle, radius, 255, thickness, cv2.LINE_AA)
    elif frame < 0.1:
        box = (middle[0] - radius, middle[1] - CAP_HEIGHT, 2 * radius, 2 * CAP_HEIGHT)
        cv2.rectangle(canvas, box, 255, thickness)
    elif frame < 0.16:
        # The bubble of beads that shows whether the cassette stood upright.
        cv2.circle(canvas, (middle[0], middle[1] + 38), 15, 255, thickness, cv2.LINE_AA)
        cv2.circle(canvas, (middle[0], middle[1] + 42), 5, 255, cv2.FILLED)
    return Lettering(canvas, letter, np.array([width, height]) / 2 / CAP_HEIGHT)


def _resize(glyph: np.ndarray, x_scale: float, y_scale: float) -> np.ndarray:
    size = max(round(glyph.shape[1] * x_scale), 1), max(round(len(glyph) * y_scale), 1)
    return cv2.resize(glyph, size, interpolation=cv2.INTER_AREA)


def _paste_glyph(canvas: np.ndarray, glyph: np.ndarray, x: float, y: float) -> None:
    """Add `glyph` with its centre at (`x`, `y`) from the centre of `canvas`."""
    offset = (np.array(canvas.shape) - glyph.shape)[::-1] / 2 + [x, y]
    matrix = np.column_stack([np.eye(2), offset.round()])
    layer = cv2.warpAffine(glyph, matrix, canvas.shape[::-1], flags=cv2.INTER_NEAREST)
    np.maximum(canvas, layer, out=canvas)


def _warp_canvas(
    canvas: np.ndarray, axes: np.ndarray, centre: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    """Return `canvas` as opacities in `shape`. `axes` maps cap heights to pixels."""
    factor = int(np.clip(CAP_HEIGHT / np.sqrt(abs(np.linalg.det(axes))), 1, 7))
    reduced = cv2.resize(canvas, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    linear = axes * factor / CAP_HEIGHT
    middle = (np.array(CANVAS_SHAPE[::-1]) / factor - 1) / 2
    matrix = np.column_stack([linear, centre - linear @ middle])
    return cv2.warpAffine(reduced, matrix, shape[::-1]) * np.float32(1 / 255)
