"""The figures of the model card: what detection, `Accepts` and `resolve_laterality` decide."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from orthoserve.analyses.laterality import Laterality, resolve_laterality
from orthoserve.analyses.registry import ANALYSES
from orthoserve.detection.detector import detect_joints
from orthoserve.detection.schema import LETTERS
from orthoserve.detection.types import Ball, Detection, Region
from orthoserve.engine import decode_initial_image
from orthoserve.errors import NotApplicable
from orthoserve.options import Options
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES
from orthoserve_training.detector import lettering, sources
from orthoserve_training.detector.round_objects import LOOKALIKES, draw_round_object
from orthoserve_training.evaluation import EvaluationSet, Proportion, map_in_threads
from orthoserve_training.manifest import Split
from orthoserve_training.public_images import PublicImage, read_public_images
from orthoserve_training.recipe import Recipe, Workspace

Transform = Callable[[np.ndarray], np.ndarray]
STRETCH_FACTOR = 1.25
BALL_TOLERANCE = 0.015
DRAWN_MARKER_COUNT = 20


class Decision(NamedTuple):
    """What is kept of a `Detection`, whose image is large."""

    routes: set[str]
    """Those that accept the image."""
    error: str | None
    laterality: Laterality | None
    ball: Ball | None


def detect_pixels(engine: Engine, pixels: np.ndarray) -> Detection:
    """Return the detection of `pixels` as an image without a header."""
    png = cv2.imencode(".png", pixels, [cv2.IMWRITE_PNG_COMPRESSION, 0])[1].tobytes()
    image_file = engine.read_file(png, options := Options())
    image = decode_initial_image(image_file, options)
    return detect_joints(image_file, image, options, engine.packs, True, False)


def decide_images(engine: Engine, images: Iterable[np.ndarray]) -> list[Decision]:
    def decide_image(pixels: np.ndarray) -> Decision:
        detection, routes = detect_pixels(engine, pixels), set()
        for name, analysis in ANALYSES.items():
            try:
                analysis.accepts.check_detection(detection)
                routes.add(name)
            except NotApplicable:
                continue
        image_sides = {joint.image_side for joint in detection.joints}
        limb = image_sides.pop() if len(image_sides) == 1 else None
        laterality = resolve_laterality(detection, limb) if detection.joints else None
        error = detection.error[0] if detection.error else None
        if Region.LEGS in detection.regions and error == "distorted":
            error = None
        return Decision(routes, error, laterality, detection.ball)

    return map_in_threads(engine, decide_image, images)


def stretch_image(pixels: np.ndarray, x_factor: float, y_factor: float) -> np.ndarray:
    return cv2.resize(pixels, None, fx=x_factor, fy=y_factor, interpolation=cv2.INTER_CUBIC)


def join_images(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    size = (round(right.shape[1] * len(left) / len(right)), len(left))
    return np.hstack([left, cv2.resize(right, size, interpolation=cv2.INTER_AREA)])


def pad_image(pixels: np.ndarray, fraction: float, intensity: int) -> np.ndarray:
    return np.pad(pixels, round(fraction * min(pixels.shape)), constant_values=intensity)


def rotate_image(pixels: np.ndarray, degrees: float) -> np.ndarray:
    padded = pad_image(pixels, 0.2, 0)
    rows, columns = padded.shape
    matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, 1)
    return cv2.warpAffine(padded, matrix, (columns, rows), flags=cv2.INTER_CUBIC)


def add_caption(pixels: np.ndarray) -> np.ndarray:
    band = np.full((len(pixels) // 7, pixels.shape[1]), 255, np.uint8)
    for line, text in enumerate(["Fig. 2. Radiograph of the hips", "of a patient at follow-up."]):
        origin = (5, round(len(band) * (0.4 + 0.45 * line)))
        cv2.putText(band, text, origin, cv2.FONT_HERSHEY_SIMPLEX, len(band) / 90, 0, 1, cv2.LINE_AA)
    return np.vstack([pixels, band])


INVARIANCES: dict[str, Transform] = {
    "rotated by 90 degrees": np.rot90,
    "upside down": lambda pixels: np.rot90(pixels, 2),
    "inverted": lambda pixels: 255 - pixels,
    "in a white border": lambda pixels: pad_image(pixels, 0.08, 255),
    "on a large black canvas": lambda pixels: pad_image(pixels, 0.4, 0),
    "with a caption": add_caption,
}
PELVIS_INVARIANCES: dict[str, Transform] = {
    "rotated by 20 degrees": lambda pixels: rotate_image(pixels, 20),
    "rotated by 45 degrees": lambda pixels: rotate_image(pixels, -45),
}


def evaluate_detector(
    engine: Engine, recipe: Recipe, workspace: Workspace, split: Split
) -> Iterator[EvaluationSet]:
    public = read_public_images(workspace.data, split)
    public = [image for image in public if not image.name.startswith(sources.STRETCHED_SET)]
    names = [name for name, _, _ in sources.list_infants(workspace.data, split)]
    infants = {name: sources.read_grey_image(workspace.data / name).pixels for name in names}
    decisions = dict(zip(names, decide_images(engine, infants.values()), strict=True))
    adults = [image.pixels for image in public if image.category == "adult"]
    pelvises = {"Infants": list(infants.values())[::8], "Adults": adults}
    single_legs, both_legs = read_long_images(workspace.data, split)
    hips = [image.pixels for image in public if image.category == "one_hip"]

    content = [
        *summarise_infants(decisions),
        *summarise_public_images(engine, public),
        _count_accepted("Long-leg images accepted", "long-leg", engine, single_legs + both_legs),
    ]
    headline = ["Infant pelvises accepted", "Other anatomy refused"]
    yield EvaluationSet("Content", "model-labelled", figures=content, headline=headline)
    markers = summarise_markers(engine, infants, decisions)
    markers += summarise_drawn_markers(engine, adults)
    yield EvaluationSet(
        "Side markers",
        "model-labelled",
        figures=markers,
        headline=[figure.title for figure in markers[:2]],
        note="Each infant is read as published, with its right on the left, and mirrored. "
        "Drawn letters are lead, digital or cut out, on real adult pelvises.",
    )
    mixed = pelvises["Infants"][::3] + adults[::4]
    invariances = [
        *summarise_invariance(
            engine, "Pelvises", "pelvis-tilt", mixed, INVARIANCES | PELVIS_INVARIANCES
        ),
        *summarise_invariance(
            engine, "Legs", "long-leg", single_legs[::4] + both_legs[::2], INVARIANCES
        ),
    ]
    yield EvaluationSet("Changes that must not matter", "model-labelled", figures=invariances)
    pairs = summarise_pairs(engine, mixed, hips, single_legs, both_legs)
    yield EvaluationSet(
        "Two pictures, or one stretched",
        "model-labelled",
        figures=[*pairs, *summarise_stretch(engine, pelvises)],
        note="Pairs are joined at one height or width with no gap. A stretch is by a quarter.",
    )
    yield EvaluationSet(
        "Calibration balls",
        "simulation",
        figures=summarise_balls(engine, adults),
        note="Objects of 25 to 36 mm are drawn on real adult pelvises, enlarged to 1,280 pixels.",
    )


def read_long_images(data: Path, split: str) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return right legs (the odd-numbered are the test split), and images of both legs."""
    paths = sorted(data.glob("evaluate-only/oai-right-legs/*.*g"))
    paths = [path for path in paths if int(path.stem[4:7]) % 2 == (split == "test")]
    both = [
        sources.read_grey_image(path).pixels
        for path in sorted(data.glob("evaluate-only/bilateral-legs/*.*g"))
    ]
    return [sources.read_grey_image(path).pixels for path in paths], [
        cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for pixels, scale in ((pixels, 1600 / len(pixels)) for pixels in both)
    ]


def summarise_infants(decisions: dict[str, Decision]) -> list[Proportion]:
    def summarise_set(title: str, path_part: str) -> Proportion:
        selected = [decision for name, decision in decisions.items() if path_part in name]
        return Proportion(title, ["child-pelvis" in decision.routes for decision in selected])

    return [
        summarise_set("Infant pelvises accepted", ""),
        summarise_set("Of those, MTDDH", "mtddh"),
        summarise_set("Of those, AV-DDH", "av-ddh"),
    ]


def summarise_public_images(engine: Engine, images: list[PublicImage]) -> list[Proportion]:
    views, groups = sources.read_single_hip_views(), dict[str, list[Decision]]()
    images = [image for image in images if image.category not in ("unclear", "several")]
    stored = (np.rot90(image.pixels, -image.quarter_turns) for image in images)
    for image, decision in zip(images, decide_images(engine, stored), strict=True):
        view = views.get(image.name)
        category = image.category if not view else "ap_hip" if view == "ap" else "lateral_hip"
        groups.setdefault(category, []).append(decision)

    def count_route(title: str, category: str, route: str) -> Proportion:
        return Proportion(title, [route in one.routes for one in groups.get(category, [])])

    return [
        count_route("Adult pelvises accepted by `pelvis-xray`", "adult", "pelvis-xray"),
        count_route("Children accepted by `child-pelvis`", "child", "child-pelvis"),
        count_route("Children accepted by `pelvis-xray`", "child", "pelvis-xray"),
        Proportion("Single AP hips accepted", [bool(one.routes) for one in groups["ap_hip"]]),
        Proportion(
            "Single lateral or oblique hips accepted",
            [bool(one.routes) for one in groups["lateral_hip"]],
        ),
        Proportion("Other anatomy refused", [not one.routes for one in groups["other"]]),
        Proportion(
            "Adult pelvises whose sides a marker exchanges",
            [bool(one.laterality and one.laterality.sides != SIDES) for one in groups["adult"]],
        ),
        Proportion("Adult pelvises given a ball", [bool(one.ball) for one in groups["adult"]]),
    ]


def summarise_markers(
    engine: Engine, infants: dict[str, np.ndarray], decisions: dict[str, Decision]
) -> list[Proportion]:
    """An empty marker label says that the image has no legible marker."""
    mirrored = decide_images(engine, (pixels[:, ::-1] for pixels in infants.values()))
    is_read, is_wrong, is_legible = [], [], []
    for name, mirrored_decision in zip(infants, mirrored, strict=True):
        for decision, expected in ((decisions[name], SIDES), (mirrored_decision, SIDES[::-1])):
            laterality = decision.laterality
            sides = laterality.sides if laterality and laterality.source == "marker" else None
            is_read.append(sides == expected)
            is_wrong.append(sides not in (None, expected))
            is_legible.append(sources.read_marker_labels().get(name) != [])
    return [
        Proportion("Legible markers that name the right sides", np.compress(is_legible, is_read)),
        Proportion("Images given the wrong sides by a marker", is_wrong),
        Proportion("Images with a legible marker", is_legible),
    ]


def summarise_drawn_markers(engine: Engine, pelvises: list[np.ndarray]) -> list[Proportion]:
    """Draw each letter beside the hip that it names, on pelvises that have no marker."""
    rng, figures = np.random.default_rng(0), []
    unmarked = [
        pixels
        for pixels, decision in zip(pelvises, decide_images(engine, pelvises), strict=True)
        if decision.laterality and decision.laterality.source == "assumed"
    ]
    for letter in LETTERS:
        images: list[np.ndarray] = []
        while len(images) < DRAWN_MARKER_COUNT:
            token = lettering.sample_marker(rng, {})
            if token.letter == letter and token.half_size[0] < 0.7:
                pixels = unmarked[rng.integers(len(unmarked))] / np.float32(255)
                x = rng.uniform(0.06, 0.15)
                position = [x if letter in "RD" else 1 - x, rng.uniform(0.1, 0.9)]
                centre, height = np.multiply(position, pixels.shape[::-1]), max(pixels.shape) / 25
                lettering.draw_lettering(pixels, token, centre, np.full(2, height), rng)
                images.append((255 * pixels.clip(0, 1)).astype(np.uint8))
        lateralities = [decision.laterality for decision in decide_images(engine, images)]
        is_read = [
            bool(one and one.source == "marker" and one.sides == SIDES) for one in lateralities
        ]
        figures.append(Proportion(f"Drawn {letter} read", is_read))
    return figures


def summarise_invariance(
    engine: Engine, title: str, route: str, images: list[np.ndarray], changes: dict[str, Transform]
) -> list[Proportion]:
    decisions = decide_images(engine, images)
    accepted = [p for p, one in zip(images, decisions, strict=True) if route in one.routes]
    return [
        _count_accepted(f"{title} still accepted, {name}", route, engine, map(transform, accepted))
        for name, transform in changes.items()
    ]


def summarise_pairs(
    engine: Engine,
    pelvises: list[np.ndarray],
    hips: list[np.ndarray],
    single_legs: list[np.ndarray],
    both_legs: list[np.ndarray],
) -> list[Proportion]:
    pairs = {
        "Two pelvises side by side": [join_images(*pair) for pair in pairwise(pelvises)],
        "One pelvis above another": [join_images(a.T, b.T).T for a, b in pairwise(pelvises)],
        "A pelvis beside a single hip": [*map(join_images, pelvises, hips, strict=False)],
        "Two single hips": [join_images(*pair) for pair in pairwise(hips)],
        "One person's right leg beside another's left": [
            join_images(first, second[:, ::-1]) for first, second in pairwise(single_legs)
        ],
        "Two images of both legs": [join_images(*pair) for pair in pairwise(both_legs)],
    }
    return [
        Proportion(
            f"{title}: accepted", [bool(one.routes) for one in decide_images(engine, images)]
        )
        for title, images in pairs.items()
    ]


def summarise_stretch(engine: Engine, groups: dict[str, list[np.ndarray]]) -> list[Proportion]:
    """Alternate images are made taller and wider."""
    figures, factors = [], [(1, STRETCH_FACTOR), (STRETCH_FACTOR, 1)]
    for title, images in groups.items():
        stretched = [stretch_image(pixels, *factors[i % 2]) for i, pixels in enumerate(images)]
        for state, variants in (("as published", images), ("stretched", stretched)):
            errors = [decision.error == "distorted" for decision in decide_images(engine, variants)]
            figures.append(Proportion(f"{title}, {state}: `distorted`", errors))
    return figures


def summarise_balls(engine: Engine, pelvises: list[np.ndarray]) -> list[Proportion]:
    rng, is_accurate, is_mistaken = np.random.default_rng(0), [], []
    for original in pelvises * -(-80 // len(pelvises)):
        pixels = stretch_image(original, *[1280 / max(original.shape)] * 2)
        if len(hips := detect_pixels(engine, pixels).hips) != 2:
            continue
        # Between the thighs, or beside a trochanter. The femoral head's radius is about 24 mm.
        offset = [[0, 3.5], [-6.5, 1.5], [6.5, 1.5]][rng.integers(3)] + rng.normal(0, 0.3, 2)
        centre = (hips[0].centre + hips[1].centre) / 2 + offset * hips[0].radius
        radius = rng.uniform(25, 36) / 2 / 24 * hips[0].radius
        centre = np.clip(centre, 1.2 * radius, np.array(pixels.shape[::-1]) - 1.2 * radius)
        balls = []
        for object_type in ("ball", str(rng.choice(LOOKALIKES))):
            drawn = pixels / np.float32(255)
            draw_round_object(drawn, object_type, centre, np.full(2, radius), rng)
            drawn += rng.normal(0, 0.01, drawn.shape).astype(np.float32)
            balls.append(detect_pixels(engine, (255 * drawn.clip(0, 1)).astype(np.uint8)).ball)
        error = balls[0].diameter / (2 * radius) - 1 if balls[0] else np.inf
        is_accurate.append(abs(error) < BALL_TOLERANCE)
        is_mistaken.append(balls[1] is not None)
    return [
        Proportion("Balls found, with the diameter within 1.5%", is_accurate),
        Proportion("Buttons, prosthetic heads and shields taken for a ball", is_mistaken),
    ]


def _count_accepted(
    title: str, route: str, engine: Engine, images: Iterable[np.ndarray]
) -> Proportion:
    return Proportion(title, [route in one.routes for one in decide_images(engine, images)])
