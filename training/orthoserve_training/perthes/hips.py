"""The forest's examples, as the service outlines them: simulated, real, and real ones flattened."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from orthoserve.analyses.child_hips import HipPrediction
from orthoserve.analyses.child_roi import CROP_HEIGHT, FEMUR_SHAPE
from orthoserve.analyses.perthes import locate, scheme
from orthoserve.analyses.perthes.contour import FemurContour
from orthoserve.detection.detector import detect_joints
from orthoserve.detection.types import ImageSide
from orthoserve.engine import decode_initial_image
from orthoserve.errors import NotApplicable
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Options
from orthoserve.pipeline import Engine, ImageSource
from orthoserve.result import Side
from orthoserve.runtime.network import LoadedPack
from orthoserve_training.child_pelvis.infants import MTDDH, Infant, read_infants
from orthoserve_training.child_pelvis.labelled_hips import (
    LabelledHip,
    build_real_child_hip,
    build_simulated_hip,
)
from orthoserve_training.child_pelvis.real_children import RealChild, read_labelled_children
from orthoserve_training.child_pelvis.samples import augment_pixels
from orthoserve_training.child_pelvis.views import PERTHES_YEARS
from orthoserve_training.child_pelvis.warps import Flattening, warp_elastically
from orthoserve_training.evaluation import create_engine, map_in_threads
from orthoserve_training.manifest import Record
from orthoserve_training.perthes.classifier import Classifier, HipExample
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import Recipe, Workspace
from orthoserve_training.sampling import jitter_crop
from orthoserve_training.simulation.exposure import normalise_contrast, simulate_exposure
from orthoserve_training.simulation.view import View

ROUTE = "perthes"
MILD_LOSS = 0.2
"""As a fraction of the epiphysis's height."""
FLATTENING_RANGE = (0.2, 0.55)
CHILD_COPIES, MTDDH_COPIES = (24, 10), (3, 2)
"""Unchanged and flattened copies of each real hip. MTDDH has more hips, of fewer ages."""


def is_in_age_range(view: View) -> bool:
    [years], [frog_leg] = view.facts["years"], view.facts["frog_leg"]
    return PERTHES_YEARS[0] <= years < PERTHES_YEARS[1] and not frog_leg


def collect_site_hips(
    engine: Engine, source: ImageSource, options: Options
) -> dict[Side, HipExample]:
    """Return each hip of `source` that the forest could score, labelled healthy."""
    image_file = engine.read_file(source, options)
    image = decode_initial_image(image_file, options)
    detection = detect_joints(image_file, image, options, engine.packs, True, False)
    try:
        locate.ACCEPTS.check_detection(detection)
        contours, _ = locate.predict_contours(detection, engine.packs[ROUTE])
    except NotApplicable:
        return {}
    return {s: HipExample.from_contour(c) for s, c in contours.items() if _can_be_scored(c)}


def _can_be_scored(contour: FemurContour) -> bool:
    return not (
        contour.withhold_reason or locate.get_unscored_reason(contour, scheme.HEAD_AND_NECK)
    )


def _predict_example(
    pack: LoadedPack, pixels: np.ndarray, is_real: bool, rng: np.random.Generator
) -> HipExample | None:
    """Return the example for the `pixels` of one ROI, under a random tone curve and noise."""
    image = GreyImage(augment_pixels(pixels, rng, is_real))
    crop = Crop.create_upright(image.centre, 1, FEMUR_SHAPE)
    [prediction] = pack.networks["femur"].predict(image, [crop])
    hip = HipPrediction(ImageSide.RIGHT, FEMUR_SHAPE[0] / CROP_HEIGHT, prediction, is_hip=True)
    contour = FemurContour(hip, image, pack.thresholds)
    return HipExample.from_contour(contour) if _can_be_scored(contour) else None


def collect_simulated_hips(engine: Engine, views: Path, copies: int = 1) -> list[HipExample]:
    def collect_view(path: Path) -> list[HipExample]:
        view, rng, examples = View.load(path), np.random.default_rng(int(path.stem)), []
        for side in (0, 1) * copies if is_in_age_range(view) else ():
            crop = jitter_crop(build_simulated_hip(view, side).crop, rng, 4, 0.05, 2)
            pixels = simulate_exposure(view, crop, rng)
            if example := _predict_example(engine.packs[ROUTE], pixels, False, rng):
                stage, loss = int(view.facts["perthes"][side]), view.facts["height_lost"][side]
                is_mild = stage > 0 and loss < MILD_LOSS
                examples.append(example._replace(diseased=stage > 0, mild=is_mild))
        return examples

    by_view = map_in_threads(engine, collect_view, sorted(views.glob("*.json")))
    return [example for examples in by_view for example in examples]


def collect_real_hips(
    engine: Engine, hips: list[LabelledHip], copies: tuple[int, int]
) -> list[HipExample]:
    """Return real bone in both classes, so that the forest cannot separate them by realism."""

    def collect_hip(index: int) -> list[HipExample]:
        hip, rng, examples = hips[index], np.random.default_rng(index), []
        assert isinstance(hip.image, GreyImage)
        for loss in [*np.zeros(copies[0]), *rng.uniform(*FLATTENING_RANGE, copies[1])]:
            crop = jitter_crop(hip.crop, rng, 4, 0.05, 2)
            crop = replace(crop, down=crop.down * np.exp(rng.normal(0, 0.03)))
            pixels = normalise_contrast(hip.image.sample_crop(crop))
            if loss:
                head = {n: crop.map_from_image(hip.keypoints[n]) for n in Flattening.POINTS}
                flattening = Flattening.from_keypoints(head, loss, rng.uniform(0.2, 1.2))
                pixels = flattening.warp_image(pixels)
            pixels, _ = warp_elastically(pixels, np.zeros((1, 2)), rng, rng.uniform(0, 1.5))
            if example := _predict_example(engine.packs[ROUTE], pixels, True, rng):
                examples.append(example._replace(diseased=bool(loss)))
        return examples

    by_hip = map_in_threads(engine, collect_hip, range(len(hips)))
    return [example for examples in by_hip for example in examples]


def is_healthy_in_age_range(child: RealChild) -> bool:
    return PERTHES_YEARS[0] <= child.years < PERTHES_YEARS[1] and not any(child.diseased)


def select_healthy_hips(children: list[RealChild]) -> list[tuple[RealChild, int]]:
    """Return the healthy hips of the route's ages whose labels suffice to flatten the head."""
    return [
        (child, side)
        for child in filter(is_healthy_in_age_range, children)
        for side in (0, 1)
        if np.isfinite([child.points[name][side] for name in Flattening.POINTS]).all()
    ]


def select_sound_infants(records: list[Record]) -> list[Infant]:
    """Return those of MTDDH's set 2 whose two nuclei are mature and whose hips are not dysplastic.

    The set gives no diagnosis, and treating dysplasia can damage the head.
    """
    return [
        infant
        for infant in map(Infant, records)
        if all(infant.has_labels(side) and not infant.is_abnormal(side) for side in (0, 1))
        and all(hip.classes.get("infant") == 0 for hip in infant.hips.values())
    ]


def add_classifier(staged: Path, recipe: Recipe, workspace: Workspace) -> None:
    """Fit the forest on the contours of the network in the pack `staged`, and write it there."""
    engine, data = create_engine(staged, workspace.worker_count), workspace.data
    children = select_healthy_hips(read_labelled_children(read_public_images(data, "train")))
    infants = select_sound_infants(read_infants(data, MTDDH, "train", label_set=2))
    outlined = [
        hip
        for infant in infants
        for hip in infant.hips.values()
        if all(name in hip.keypoints for name in Flattening.POINTS)
    ]
    examples = [
        *collect_simulated_hips(engine, recipe.render_views(workspace, "train"), copies=2),
        *collect_real_hips(engine, [build_real_child_hip(*hip) for hip in children], CHILD_COPIES),
        *collect_real_hips(engine, outlined, MTDDH_COPIES),
    ]
    validation = collect_simulated_hips(engine, recipe.render_views(workspace, "calibration"))
    Classifier(examples, "appearance").write(staged, validation, "simulation")
