"""The structured report's groups: one for each route and side, then one for each keypoint."""

from collections import defaultdict

import numpy as np

from orthoserve import __version__
from orthoserve.engine import MANUFACTURER, Outcome
from orthoserve.outputs import concepts
from orthoserve.outputs.dicom import codes
from orthoserve.outputs.dicom.codes import build_code
from orthoserve.outputs.dicom.content import (
    CONTAINS,
    CONTEXT,
    MODIFIER,
    PROPERTY,
    build_code_item,
    build_container,
    build_item,
    build_numeric_item,
    build_text_item,
)
from orthoserve.outputs.dicom.encoding import Attributes
from orthoserve.outputs.dicom.source import SourceImage, to_dicom_coordinates
from orthoserve.outputs.dicom.uids import derive_uid
from orthoserve.outputs.formatting import ANONYMOUS_READER, format_label
from orthoserve.outputs.summary import Summary, Value
from orthoserve.outputs.text import to_ascii
from orthoserve.result import SIDES, Keypoint, Side

INTERVAL_BOUNDS = [
    build_code(concepts.create_private_concept(name)) for name in ("interval_low", "interval_high")
]


def build_groups(summary: Summary, source: SourceImage) -> list[Attributes]:
    """Return the groups of `summary`, the limbs' values first.

    Of the positioning route's keypoints, only those that a reader placed are included.
    """
    limb_groups: list[Attributes] = []
    unsided_groups: list[Attributes] = []
    keypoint_groups = {}
    for outcome in summary.outcomes:
        builder = _GroupBuilder(outcome, source)
        by_side = defaultdict(list)
        for value in summary.values:
            if value.outcome is outcome:
                by_side[value.measurement.side].append(value)
        for side in (*SIDES, None):
            if values := by_side[side]:
                groups = limb_groups if values[0].quantity.sided else unsided_groups
                groups.append(builder.build_measurement_group(side, values))
        image = outcome.result.image
        is_main = any(outcome is main for main in summary.main_outcomes)
        for keypoint in outcome.result.keypoints if source.is_known_image_class else ():
            key = keypoint.name, keypoint.side, image.pane, image.frame
            if key not in keypoint_groups and (is_main or keypoint.source == "reader"):
                keypoint_groups[key] = builder.build_keypoint_group(keypoint)
    return [*limb_groups, *unsided_groups, *keypoint_groups.values()]


class _GroupBuilder:
    def __init__(self, outcome: Outcome, source: SourceImage) -> None:
        self._outcome, self._result, self._source = outcome, outcome.result, source
        self._reader = source.spell_name(self._result.reader or ANONYMOUS_READER)

    def build_measurement_group(self, side: Side | None, values: list[Value]) -> Attributes:
        """Return a TID 1501 group with `values`, which are all of `side`."""
        model = self._result.model
        parameters = [f"sha256={model.sha256}"] + [
            f"{other.name} sha256={other.sha256}" for other in self._result.models if other != model
        ]
        algorithm = [
            (codes.ALGORITHM_NAME, f"{MANUFACTURER} {model.name}"),
            (codes.ALGORITHM_VERSION, f"{__version__}, model {model.version}"),
            *((codes.ALGORITHM_PARAMETERS, text) for text in parameters),
        ]
        content = [
            *self._build_tracking(self._result.analysis, side),
            *self._build_site(side),
            *(build_text_item(MODIFIER, name, to_ascii(text)) for name, text in algorithm),
            *filter(None, map(self._build_value, values)),
            *filter(None, map(self._build_label, values)),
            self._build_image_item(CONTAINS),
        ]
        if self._source.is_known_image_class:
            content.append(self._build_region(side))
        return build_container(codes.GROUP, content, template_id="1501")

    def build_keypoint_group(self, keypoint: Keypoint) -> Attributes:
        """Return a TID 1410 group whose region is `keypoint`."""
        point: Attributes = {
            "GraphicType": "POINT",
            "GraphicData": to_dicom_coordinates([(keypoint.x, keypoint.y)]),
        }
        finding = build_code(concepts.create_private_concept(keypoint.name))
        image = self._build_image_item("SELECTED FROM")
        content = [
            *self._build_tracking(keypoint.name, keypoint.side),
            # OHIF prints a group's own finding site at its keypoint, over the hip's values.
            build_code_item(CONTAINS, codes.FINDING, finding, *self._build_site(keypoint.side)),
            build_item(CONTAINS, "SCOORD", codes.IMAGE_REGION, point, image),
        ]
        if keypoint.source != "model":
            verb = "Placed" if keypoint.source == "reader" else "Confirmed"
            content.append(build_text_item(CONTAINS, codes.COMMENT, f"{verb} by {self._reader}"))
        return build_container(codes.GROUP, content, template_id="1410")

    def _build_tracking(self, name: str, side: Side | None) -> list[Attributes]:
        """Return an identifier and UID that stay the same in every report of the source image."""
        no_side = "both" if self._outcome.analysis.needs_side else "side unknown"
        pane = self._result.image.pane
        identifier = f"{name} {side or no_side}" + (f" pane {pane}" if pane else "")
        tracking_uid = derive_uid(self._source.instance_uid, identifier)
        return [
            build_text_item(CONTEXT, codes.TRACKING_NAME, identifier),
            build_item(CONTEXT, "UIDREF", codes.TRACKING_UID, {"UID": tracking_uid}),
        ]

    def _build_site(self, side: Side | None) -> list[Attributes]:
        if side is None:
            return []
        laterality = build_code_item(
            MODIFIER, build_code(concepts.LATERALITY), build_code(concepts.SIDE_CONCEPTS[side])
        )
        site = build_code(concepts.get_site_concept(self._outcome.analysis))
        return [build_code_item(MODIFIER, codes.FINDING_SITE, site, laterality)]

    def _build_image_item(self, relationship: str) -> Attributes:
        value_type = "IMAGE" if self._source.is_known_image_class else "COMPOSITE"
        reference = self._source.build_frame_reference(self._outcome)
        return build_item(
            relationship, value_type, codes.SOURCE, {"ReferencedSOPSequence": [reference]}
        )

    def _build_region(self, side: Side | None) -> Attributes:
        """Return the bounding box of the annotations of `side`.

        OHIF shows the values there, and nothing of a report that has a group with no coordinates.
        """
        result = self._result
        points = [(k.x, k.y) for k in result.keypoints if side in (None, k.side)]
        points += [point for c in result.contours if side in (None, c.side) for point in c.points]
        size = result.image.columns, result.image.rows
        inside = (
            np.clip(to_dicom_coordinates(points), 0, size) if points else np.array([(0, 0), size])
        )
        (left, top), (right, bottom) = inside.min(axis=0), inside.max(axis=0)
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        box: Attributes = {"GraphicType": "POLYLINE", "GraphicData": corners}
        image = self._build_image_item("SELECTED FROM")
        return build_item(CONTAINS, "SCOORD", codes.SOURCE_OF_MEASUREMENT, box, image)

    def _build_value(self, value: Value) -> Attributes | None:
        """Return the number or the failure of `value`, or None if it is only a class."""
        measurement = value.measurement
        name = build_code(concepts.get_quantity_concept(value.quantity))
        properties = self._build_properties(value)
        if measurement.value is not None:
            bounds = [
                build_numeric_item(PROPERTY, bound_name, bound, measurement.unit)
                for bound_name, bound in zip(
                    INTERVAL_BOUNDS, measurement.interval or (), strict=False
                )
            ]
            return build_numeric_item(
                CONTAINS, name, measurement.value, measurement.unit, *bounds, *properties
            )
        if not measurement.reason:
            return None
        # The standard also allows a NUM with no value, on which some toolkits fail.
        reason = build_text_item(PROPERTY, codes.COMMENT, measurement.reason)
        return build_code_item(CONTAINS, name, codes.MEASUREMENT_FAILURE, reason, *properties)

    def _build_label(self, value: Value) -> Attributes | None:
        if not (label := value.measurement.label):
            return None
        properties = self._build_properties(value) if value.measurement.value is None else []
        name = build_code(concepts.get_class_concept(value.quantity))
        code = build_code(concepts.get_label_concept(value.quantity, label))
        return build_code_item(CONTAINS, name, code, *properties)

    def _build_properties(self, value: Value) -> list[Attributes]:
        measurement, properties = value.measurement, []
        if measurement.mark:
            normality = codes.NORMALITIES[measurement.mark]
            properties.append(build_code_item(PROPERTY, codes.NORMALITY, normality))
        comments = [to_ascii(format_label(measurement.note))] if measurement.note else []
        comments += [f"Corrected by {self._reader}"] if measurement.corrected else []
        return properties + [build_text_item(PROPERTY, codes.COMMENT, text) for text in comments]
