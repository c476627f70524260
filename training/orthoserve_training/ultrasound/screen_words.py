"""Generated names, titles and menu words, none of which names the side of a hip."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

SURNAMES = [
    "Long",
    "Graf",
    "Barlow",
    "Ortolani",
    "Li",
    "Links",
    "Wright",
    "Right",
    "Leftwich",
    "Droit",
    "Gauche",
    "Anca",
    "Sin",
    "Head",
    "Rechtsteiner",
    "Bright",
    "Hipp",
    "Cor",
    "Trans",
    "Dx",
    "Smith",
    "Muller",
    "Rossi",
    "Nguyen",
]
FIRST_NAMES = [
    "R",
    "L",
    "Li",
    "Re",
    "Long",
    "Anca",
    "Cor",
    "Baby",
    "Anna",
    "Lt",
    "Rt",
    "Der",
    "Sx",
    "Graf",
    "Mia",
]
NAME_FORMATS = ("{0}, {1}", "{0}^{1}", "Dr. {1}. {0}", "Dr {1} {0}", "Baby {1} {0}", "Op: {1} {0}")
TITLES = [
    "Sonographie der Hufte",
    "Ultraschall der Hufte",
    "Dx: hip dysplasia",
    "Dx hip",
    "Re: hip screening",
    "R/O hip dysplasia",
    "r/o DDH left",
    "Left hip click",
    "Right hip pain",
    "Hx breech, left hip",
    "US hips right and left",
    "Echographie de la hanche",
    "Ecografia delle anche",
    "Ped Hip",
    "Hip L12-5",
    "L 12-5 Hip",
    "Left Bank Hospital",
    "Right Care Clinic",
    "Links der Isar",
    "Compare right hip",
    "Graf type IIa left",
    "Hip R 63",
    "Hip clinic RT",
]
MENU_WORDS = [
    "Steer Left",
    "Steer Right",
    "Left/Right",
    "L/R Flip",
    "Flip L/R",
    "Dual Left",
    "Dual Right",
    "Update Left",
    "Left Right",
    "Dyn R 63",
    "R/L Invert",
    "Move Left",
    "Scroll Right",
    "Right Image",
    "Left Image",
    "Trans Power",
    "Push to store",
    "L/R",
    "Rt Ovary",
    "Lt Kidney",
    "Left Key",
    "Pan Left",
    "Long Axis",
    "R Wave",
]


def generate_text(rng: np.random.Generator) -> str:
    """Return a name, a title or a menu entry, in mixed case or in capitals."""
    choice = rng.random()
    if choice < 0.45:
        text = str(rng.choice(NAME_FORMATS)).format(rng.choice(SURNAMES), rng.choice(FIRST_NAMES))
    else:
        text = str(rng.choice(TITLES if choice < 0.72 else MENU_WORDS))
    return text.upper() if rng.random() < 0.4 else text


def add_text_around(pixels: np.ndarray, line_count: int, rng: np.random.Generator) -> np.ndarray:
    """Return the screen `pixels` inside a border that holds `line_count` generated lines."""
    rows, columns = pixels.shape
    row_height = rows // 16
    screen = Image.fromarray(np.pad(pixels, ((2 * row_height, 2 * row_height), (0, 0))))
    tops = (0, row_height, rows + 2 * row_height, rows + 3 * row_height)
    cells = [(left, top) for top in tops for left in (10, columns // 2 + 10)]
    for index in rng.permutation(len(cells))[:line_count]:
        (left, top), text = cells[index], generate_text(rng)
        height = int(row_height * rng.uniform(0.35, 0.6))
        if rng.random() < 0.5:
            ImageDraw.Draw(screen).text((left, top + 6), text, 230, ImageFont.load_default(height))
        else:
            scale = cv2.getFontScaleFromHeight(cv2.FONT_HERSHEY_SIMPLEX, int(0.7 * height))
            origin = left, top + 6 + height
            screen = Image.fromarray(cv2.putText(np.array(screen), text, origin, 0, scale, 230))
    return np.array(screen)
