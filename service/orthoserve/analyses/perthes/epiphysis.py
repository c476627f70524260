"""The dimensions of an epiphysis, from its contour. Pure geometry."""

from dataclasses import dataclass

import numpy as np

from orthoserve.analyses.geometry import (
    Unmeasurable,
    get_direction,
    get_distance_from_line,
    project_onto,
)
from orthoserve.analyses.hilgenreiner import get_opposite_side
from orthoserve.analyses.perthes import scheme
from orthoserve.analyses.points import Points
from orthoserve.errors import Unreadable
from orthoserve.result import Side

MIN_LENGTH = 1e-6
TOP = range(4, 17)
"""The middle three fifths of the epiphysis's points."""


@dataclass(frozen=True)
class Epiphysis:
    points: Points
    side: Side

    @property
    def other(self) -> Epiphysis:
        return Epiphysis(self.points, get_opposite_side(self.side))

    @property
    def contour(self) -> np.ndarray:
        """For choosing indices only: a formula reads its points with `get_point`."""
        contour = self.points.get_contour(scheme.CONTOUR, self.side)
        if len(contour) != len(scheme.POINTS):
            detail = f"{scheme.CONTOUR} has {len(contour)} points, and needs {len(scheme.POINTS)}."
            raise Unreadable("invalid_request", detail)
        return contour[scheme.EPIPHYSIS]

    def get_point(self, index: int | np.integer) -> complex:
        return self.points.get_contour_point(scheme.CONTOUR, scheme.EPIPHYSIS[index], self.side)

    def find_extreme_point(self, direction: complex) -> complex:
        return self.get_point((self.contour / direction).real.argmax())

    @property
    def physis_medial(self) -> complex:
        return self.points.get_keypoint("physis_medial", self.side)

    @property
    def physis_lateral(self) -> complex:
        return self.points.get_keypoint("physis_lateral", self.side)

    @property
    def along(self) -> complex:
        """The lateral direction along the physis."""
        return get_direction(self.physis_medial, self.physis_lateral)

    @property
    def up(self) -> complex:
        """The normal of the physis, towards the epiphysis."""
        centroid = complex(self.contour.mean())
        is_ahead = get_distance_from_line(centroid, self.physis_medial, self.along) > 0
        return self.along * (1j if is_ahead else -1j)


def compute_height(hip: Epiphysis) -> float:
    """Return the maximum height above the physis."""
    return _require_positive(
        project_onto(hip.find_extreme_point(hip.up) - hip.physis_medial, hip.up)
    )


def compute_width(hip: Epiphysis) -> float:
    """Return the maximum width along the physis."""
    return _require_positive(
        project_onto(
            hip.find_extreme_point(hip.along) - hip.find_extreme_point(-hip.along), hip.along
        )
    )


def compute_physis_width(hip: Epiphysis) -> float:
    return _require_positive(abs(hip.physis_lateral - hip.physis_medial))


def compute_epiphyseal_index(hip: Epiphysis) -> float:
    """Return Eyre-Brook's index: the epiphysis's height over its width."""
    return compute_height(hip) / compute_width(hip)


def compute_arch_ratio(hip: Epiphysis) -> float:
    """Return the rise of the epiphysis's top over its chord, which needs no growth plate."""
    first, *between, last = (hip.get_point(index) for index in TOP)
    rise = max(
        abs(get_distance_from_line(point, first, get_direction(first, last))) for point in between
    )
    return rise / abs(last - first)


def locate_lateral_pillar(hip: Epiphysis) -> tuple[complex, complex]:
    """Return the base and the top of the line through the middle of the lateral quarter."""
    offset = (
        project_onto(hip.find_extreme_point(hip.along) - hip.physis_medial, hip.along)
        - compute_width(hip) / 8
    )
    across = ((hip.contour - hip.physis_medial) / hip.along).real
    crossings = np.flatnonzero(np.diff(np.sign(across - offset)))
    if not len(crossings):
        raise Unmeasurable("coincident_points")
    index = crossings[(hip.contour[crossings] / hip.up).real.argmax()]
    fraction = (offset - across[index]) / (across[index + 1] - across[index])
    top = (1 - fraction) * hip.get_point(index) + fraction * hip.get_point(index + 1)
    return hip.physis_medial + offset * hip.along, top


def compute_pillar_height(hip: Epiphysis) -> float:
    base, top = locate_lateral_pillar(hip)
    return project_onto(top - base, hip.up)


def _require_positive(length: float) -> float:
    if length < MIN_LENGTH:
        raise Unmeasurable("coincident_points")
    return length
