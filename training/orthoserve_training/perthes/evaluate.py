"""Calibrates and evaluates `perthes`."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from orthoserve.analyses.perthes.quantities import NOT_SUSPECTED, SUSPECTED
from orthoserve.errors import NotApplicable
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES, Result, Side
from orthoserve_training.child_pelvis.evaluate import MIGRATION, read_held_out
from orthoserve_training.child_pelvis.infants import MTDDH, Infant
from orthoserve_training.child_pelvis.real_children import RealChild, read_labelled_children
from orthoserve_training.child_pelvis.warps import Flattening
from orthoserve_training.evaluation import (
    EvaluationRecord,
    EvaluationSet,
    Proportion,
    Statistic,
    evaluate_views,
    find_measurement,
    get_value,
    try_analyse_pixels,
)
from orthoserve_training.manifest import Split
from orthoserve_training.occlusion_evaluation import evaluate_occlusion, summarise_occlusion
from orthoserve_training.perthes.hips import (
    ROUTE,
    is_healthy_in_age_range,
    is_in_age_range,
    select_healthy_hips,
    select_sound_infants,
)
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import Recipe, Workspace
from orthoserve_training.simulation.perthes import STAGES

INTERVALS = ("epiphyseal_index", "lateral_pillar_ratio", MIGRATION)
PERTHES_IMAGE = "medpix/ap_pelvis/synpic55437.jpg"
HEIGHT_LOSSES = (0.25, 0.375, 0.5)
JOINT_SPACE = 0.35
"""In epiphysis heights: flattening leaves the roof nearly where it is."""
MTDDH_AGE_MONTHS = 30
"""The set gives no ages. Its children with mature nuclei are about this old."""
Label = str | None


def get_finding(result: Result | None, side: Side) -> Label:
    score = find_measurement(result, "perthes", side)
    return score.label if score else None


def evaluate_route(
    engine: Engine, recipe: Recipe, workspace: Workspace, split: Split
) -> Iterator[EvaluationSet]:
    records = evaluate_views(engine, ROUTE, recipe.render_views(workspace, split), is_in_age_range)
    yield EvaluationSet(
        "Unseen skeletons", "simulation", records, INTERVALS, figures=_summarise_stages(records)
    )
    infants = select_sound_infants(read_held_out(workspace, MTDDH, split, label_set=2))
    yield EvaluationSet(
        "MTDDH set 2",
        "model-labelled",
        figures=_evaluate_infants(engine, infants),
        note="Children with mature nuclei and no dysplasia, taken as sound. Heads are flattened "
        "by a warp along the clinicians' outlines.",
    )
    # The public images have no validation split.
    images = read_public_images(workspace.data, "test" if split == "test" else "train")
    children = read_labelled_children(images)
    figures = _evaluate_children(engine, children)
    for child in children:
        if child.public_image.name == PERTHES_IMAGE:
            figures += _evaluate_perthes_image(engine, child)
    for name, title in {"adult": "Adult pelvises", "frog_leg": "Frog-leg views"}.items():
        pixels = [image.pixels for image in images if image.category == name]
        refusals = [try_analyse_pixels(engine, ROUTE, each) is None for each in pixels]
        figures.append(Proportion(f"{title} refused", refusals))
    occluded = evaluate_occlusion(engine, ROUTE, [c.public_image.pixels for c in children])
    yield EvaluationSet(
        "Other real images", "model-labelled", figures=[*figures, *summarise_occlusion(occluded)]
    )


def _summarise_findings(
    sound: Sequence[Label], abnormal: Sequence[Label], title: str
) -> list[Proportion]:
    return [
        Proportion("Sound hips cleared", [label == NOT_SUSPECTED for label in sound]),
        Proportion("Sound hips suspected", [label == SUSPECTED for label in sound]),
        Proportion(f"{title} hips suspected", [label == SUSPECTED for label in abnormal]),
        Proportion(f"{title} hips cleared", [label == NOT_SUSPECTED for label in abnormal]),
    ]


def _summarise_stages(records: list[EvaluationRecord]) -> list[Proportion | Statistic]:
    stages = np.array([record.facts["perthes"] for record in records], int).ravel()
    hips = [(record.result, side) for record in records for side in SIDES]
    labels = np.array([get_finding(*hip) for hip in hips], object)
    scores = np.array([get_value(find_measurement(r, "perthes", side)) for r, side in hips])
    is_scored = np.isfinite(scores)
    auc = roc_auc_score(stages[is_scored] > 0, scores[is_scored])
    return [
        *_summarise_findings(list(labels[stages == 0]), list(labels[stages > 0]), "Diseased"),
        *(
            Proportion(f"Suspected at the stage of {name}", labels[stages == stage] == SUSPECTED)
            for stage, name in enumerate(STAGES)
            if stage
        ),
        Statistic("AUC of the score", float(auc), decimals=3),
    ]


def _flatten_head(pixels: np.ndarray, keypoints: dict[str, np.ndarray], loss: float) -> np.ndarray:
    return Flattening.from_keypoints(keypoints, loss, JOINT_SPACE).warp_image(pixels)


def _evaluate_infants(engine: Engine, infants: list[Infant]) -> list[Proportion]:
    def analyse_pixels(pixels: np.ndarray) -> Result | None:
        png = cv2.imencode(".png", pixels)[1].tobytes()
        try:
            return engine.analyse(ROUTE, png, overlay="none", age_months=MTDDH_AGE_MONTHS)
        except NotApplicable:
            return None

    sound, flattened = [], []
    for infant in infants:
        result = analyse_pixels(infant.image.pixels)
        predicted = (
            {(k.name, k.side): np.array([k.x, k.y]) for k in result.keypoints} if result else {}
        )
        for side, hip in zip(SIDES, infant.hips.values(), strict=True):
            sound.append(get_finding(result, side))
            # The outlines do not mark the growth plate's ends.
            ends = {
                f"metaphysis_{end}": predicted[key]
                for end in ("medial", "lateral")
                if (key := (f"physis_{end}", side)) in predicted
            }
            for loss in HEIGHT_LOSSES if len(ends) == 2 else ():
                pixels = _flatten_head(infant.image.pixels, hip.keypoints | ends, loss)
                flattened.append(get_finding(analyse_pixels(pixels), side))
    return _summarise_findings(sound, flattened, "Flattened")


def _evaluate_children(engine: Engine, children: list[RealChild]) -> list[Proportion]:
    results = [
        try_analyse_pixels(engine, ROUTE, child.public_image.pixels)
        for child in filter(is_healthy_in_age_range, children)
    ]
    flattened = []
    for child, side in select_healthy_hips(children):
        for loss in HEIGHT_LOSSES:
            pixels = _flatten_head(child.public_image.pixels, child.get_hip_points(side), loss)
            flattened.append(get_finding(try_analyse_pixels(engine, ROUTE, pixels), SIDES[side]))
    sound = [get_finding(result, side) for result in results for side in SIDES]
    return _summarise_findings(sound, flattened, "Flattened")


def _evaluate_perthes_image(engine: Engine, child: RealChild) -> list[Proportion]:
    """Return the findings of saturated, noisy and cropped copies. The right hip is diseased."""
    pixels, rims = child.public_image.pixels, child.points["acetabulum_lateral"]
    (x, y), width = rims[0], np.linalg.norm(rims[1] - rims[0])

    def crop_pixels(left: float, right: float, top: float, bottom: float) -> np.ndarray:
        """Edges are in rim-to-rim distances from the diseased hip's rim."""
        columns, rows = x + width * np.array([left, right]), y + width * np.array([top, bottom])
        return pixels[slice(*rows.clip(0).astype(int)), slice(*columns.clip(0).astype(int))]

    noise = np.random.default_rng(0).normal(0, 15, pixels.shape)
    toned = (pixels, pixels * 1.4, pixels * 1.6, pixels + noise)
    fields = (
        (-9, 9, -9, 0.55),
        (-9, 9, -9, 0.3),
        (-0.45, 0.5, -0.5, 0.7),
        (-0.25, 0.33, -0.2, 0.45),
    )
    copies = [np.clip(copy, 0, 255).astype(np.uint8) for copy in toned]
    copies += [crop_pixels(*field) for field in fields]
    labels = [get_finding(try_analyse_pixels(engine, ROUTE, copy), "right") for copy in copies]
    return [
        Proportion(f"Copies of the one real Perthes hip {text}", [a == label for a in labels])
        for label, text in ((SUSPECTED, "suspected"), (NOT_SUSPECTED, "cleared"))
    ]
