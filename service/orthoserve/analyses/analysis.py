"""The declaration of a route."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from orthoserve.analyses.codes import Codes
from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import Quantity
from orthoserve.annotation import Annotation
from orthoserve.detection.accepts import Accepts
from orthoserve.detection.types import Detection
from orthoserve.result import Caution, Drawing, Findings, Measurement
from orthoserve.runtime.network import LoadedPack


@dataclass(frozen=True)
class Analysis:
    name: str
    title: str
    summary: str
    accepts: Accepts
    snomed_site: tuple[str, str]
    """The code and meaning of the paired body part that is measured."""
    keypoints: tuple[str, ...]
    quantities: tuple[Quantity, ...]
    """In the order of the overlay's table."""
    networks: Mapping[str, tuple[str, ...]]
    """The networks of its pack that it runs, and the outputs that it reads from each."""
    locate: Callable[[Detection, LoadedPack], list[Annotation]]
    """Returns one annotation for each pane, or each hip of a cine loop, that gets a result."""
    measure: Callable[[Points], tuple[list[Measurement], list[Caution]]]
    draw: Callable[[Points, Findings], Drawing]
    apply_paper_networks: Callable[[Annotation, Detection, LoadedPack], None] | None = None
    """Overrides the annotation from `locate` with a paper's networks, if the pack has them."""
    propagate_corrections: Callable[[Annotation, float], None] | None = None
    """Takes a corrected annotation and the pixel aspect. Moves the keypoints that depend on a
    reader's, and removes the flags that those contradict."""
    warm_up: Callable[[LoadedPack], None] | None = None
    """Runs when the pack is loaded, and raises `SetupError` if the route cannot be served."""
    codes: Codes = field(default_factory=Codes)
    """The route's codes, in addition to `EVERY_ROUTE`."""
    contours: tuple[str, ...] = ()
    overlay_size: int = 1280
    """Exceeds the resolution of the route's networks, so no image is decoded finer."""
    correctable: bool = True
    """Whether `/measure` can give its values again from keypoints alone."""
    needs_side: bool = True
    is_supplementary: bool = False
    """Its result needs no reader's decision when the image has another result."""
    exclusion_note: str | None = None
    """A sentence that names findings which the route does not assess."""

    @cached_property
    def quantities_by_name(self) -> dict[str, Quantity]:
        return {quantity.name: quantity for quantity in self.quantities}

    @cached_property
    def titles(self) -> dict[str, str]:
        return {quantity.name: quantity.title for quantity in self.quantities}
