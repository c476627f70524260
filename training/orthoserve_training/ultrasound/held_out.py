"""A real frame's result from the network that never saw its infant, with its label's values."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from orthoserve.analyses.hip_ultrasound.roi import KEYPOINTS
from orthoserve.engine import measure_marks
from orthoserve.pipeline import Engine
from orthoserve.result import Findings, Keypoint, Marks, Measurement, Side
from orthoserve_training.evaluation import EvaluationRecord, try_analyse_pixels
from orthoserve_training.ultrasound.frames import SELF_LABELLED_INFANTS, Frame
from orthoserve_training.ultrasound.warp import Deformation, warp_frame

ROUTE = "hip-ultrasound"
COVERAGE = "femoral_head_coverage"
INTERVALS = ["alpha", "beta", COVERAGE]


def build_true_marks(frame: Frame, side: Side | None = None) -> Marks:
    named = zip(KEYPOINTS, frame.contours.get_keypoints().round(2), strict=True)
    return Marks(
        keypoints=[
            Keypoint(name=name, side=side, x=x, y=y) for name, (x, y) in named if np.isfinite(x)
        ]
    )


def get_measurement(findings: Findings, name: str) -> Measurement:
    """Return the measurement `name`, whichever side the one hip has."""
    return next(m for m in findings.measurements if m.name == name)


def get_alpha_and_coverage(findings: Findings | None) -> np.ndarray:
    """Return the two values, with NaN for one that was not measured."""
    return np.array(
        [findings and get_measurement(findings, n).value for n in ("alpha", COVERAGE)], float
    )


def select_labelled_frames(frames: Iterable[Frame]) -> list[Frame]:
    """Return the frames in a standard plane whose labels are not this network's own output."""
    return [f for f in frames if f.plane == (1, 1, 1) and f.infant not in SELF_LABELLED_INFANTS]


def limit_per_hip(frames: Iterable[Frame], max_count: int) -> list[Frame]:
    """Return the first `max_count` of `frames` of each hip: the rest are near repeats."""
    counts: Counter[object] = Counter()
    selected = []
    for frame in frames:
        counts[frame.infant, frame.side] += 1
        if counts[frame.infant, frame.side] <= max_count:
            selected.append(frame)
    return selected


def evaluate_frame(engine: Engine, frame: Frame) -> EvaluationRecord:
    result = try_analyse_pixels(engine, ROUTE, frame.pixels)
    side = get_measurement(result, "alpha").side if result else None
    # The images that name no infant count as one subject a fold.
    subject = frame.infant if frame.side else f"fold {frame.fold}"
    truth = measure_marks(ROUTE, build_true_marks(frame, side))
    return EvaluationRecord(result, truth, {"subject": [subject]})


def evaluate_with_warps(engine: Engine, frames: list[Frame], seed: int) -> list[EvaluationRecord]:
    """Return a record for each of `frames`, and one for it with a random disease warped in."""
    rng = np.random.default_rng(seed)
    return [
        evaluate_frame(engine, variant)
        for frame in frames
        for variant in (frame, warp_frame(frame, Deformation.draw(rng)))
    ]
