"""The `perthes` pack: a forest that scores the contours of `child-pelvis`'s network."""

from dataclasses import dataclass
from pathlib import Path

from orthoserve.pipeline import Engine
from orthoserve.result import IntervalCalibration
from orthoserve.runtime.pack import find_pack, read_pack
from orthoserve_training.anatomy.library import Library
from orthoserve_training.child_pelvis.recipe import RECIPE as CHILD_PELVIS
from orthoserve_training.perthes import evaluate, hips
from orthoserve_training.recipe import Recipe, Workspace


@dataclass(frozen=True, kw_only=True)
class SharedViewsRecipe(Recipe):
    """Its views are `child-pelvis`'s, so that they are rendered once."""

    def render_views(
        self, workspace: Workspace, split: str, library: Library | None = None
    ) -> Path:
        return CHILD_PELVIS.render_views(workspace, split, library)


def share_migration_interval(
    calibration: dict[str, IntervalCalibration], engines: list[Engine], workspace: Workspace
) -> dict[str, IntervalCalibration]:
    """Return `calibration` with `child-pelvis`'s for migration, since both give the same value."""
    route = CHILD_PELVIS.route
    shared = read_pack(find_pack(route, workspace.models), route).manifest.calibration
    return calibration | {evaluate.MIGRATION: shared[evaluate.MIGRATION]}


RECIPE = SharedViewsRecipe(
    route=hips.ROUTE,
    shared_networks={"femur": CHILD_PELVIS.route},
    thresholds={**CHILD_PELVIS.thresholds, "max_cleared_score": 0.2},
    intervals=evaluate.INTERVALS,
    refine_calibration=share_migration_interval,
    evaluate=evaluate.evaluate_route,
    finish=hips.add_classifier,
    view_counts=CHILD_PELVIS.view_counts,
    render=CHILD_PELVIS.render,
    accepts_view=hips.is_in_age_range,
)
