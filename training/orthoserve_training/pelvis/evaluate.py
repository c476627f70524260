"""The evaluation sets of the model card."""

from collections.abc import Iterator

import numpy as np

from orthoserve.analyses.pelvis_xray import roi
from orthoserve.analyses.pelvis_xray.quantities import DDH, QUANTITIES
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES, Result
from orthoserve_training.evaluation import (
    EvaluationRecord,
    EvaluationSet,
    Proportion,
    evaluate_views,
    find_measurement,
    get_value,
)
from orthoserve_training.manifest import Split
from orthoserve_training.pelvis.real_evaluation import ROUTE, evaluate_real_images
from orthoserve_training.recipe import Recipe, Workspace

INTERVALS = [quantity.name for quantity in QUANTITIES if quantity is not DDH]
CUP_ANGLES = ("cup_inclination", "cup_anteversion")
OPERATED_KEYPOINTS = ("teardrop", "lesser_trochanter", *roi.IMPLANT_KEYPOINTS)
LENGTHS = ("femoral_offset", "acetabular_offset", "leg_length_difference")


def evaluate_route(
    engine: Engine, recipe: Recipe, workspace: Workspace, split: Split
) -> Iterator[EvaluationSet]:
    views = recipe.render_views(workspace, "calibration" if split == "validation" else split)
    records = evaluate_views(engine, ROUTE, views)
    native, operated = [], []
    for record in records:
        if any(record.facts["implant"] + record.facts["wear"]):
            operated.append(_keep_true_keypoints(record, OPERATED_KEYPOINTS))
        else:
            native.append(_keep_true_keypoints(record, roi.PAPER_KEYPOINTS))
    yield EvaluationSet(
        "Native hips",
        "simulation",
        native,
        headline=["centre_edge"],
        note="Unseen skeletons; a third of the hips are dysplastic. "
        "Keypoints are the paper's seven.",
    )
    yield EvaluationSet(
        "Pelvises with implants",
        "simulation",
        operated,
        quantities=[*CUP_ANGLES, *LENGTHS],
        headline=["cup_inclination"],
        figures=_summarise_hip_types(operated),
        note="Unseen skeletons, with designs of cup and stem that training never drew.",
    )
    yield from evaluate_real_images(engine, workspace.data, split)


def _keep_true_keypoints(record: EvaluationRecord, names: tuple[str, ...]) -> EvaluationRecord:
    """Others have no single true position, as the shaft's, or do not apply to every hip."""
    keypoints = [keypoint for keypoint in record.truth.keypoints if keypoint.name in names]
    return record._replace(truth=record.truth.model_copy(update={"keypoints": keypoints}))


def _summarise_hip_types(records: list[EvaluationRecord]) -> list[Proportion]:
    def list_answers(name: str, **facts: bool) -> list[bool]:
        """Return whether `name` has a value, for each hip that has these `facts`."""
        return [
            _has_value(record.result, name, index)
            for record in records
            for index in (0, 1)
            if all(bool(record.facts[fact][index]) == value for fact, value in facts.items())
        ]

    return [
        Proportion(
            "Hemiarthroplasties given a cup angle",
            list_answers("cup_inclination", replaced=True, cup=False),
        ),
        Proportion(
            "Replaced hips given a centre-edge angle", list_answers("centre_edge", replaced=True)
        ),
        Proportion(
            "Screws and nails given a cup angle",
            list_answers("cup_inclination", implant=True, replaced=False),
        ),
        Proportion("Worn hips given a centre-edge angle", list_answers("centre_edge", wear=True)),
    ]


def _has_value(result: Result | None, name: str, index: int) -> bool:
    return bool(np.isfinite(get_value(find_measurement(result, name, SIDES[index]))))
