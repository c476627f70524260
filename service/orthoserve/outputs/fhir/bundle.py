"""The transaction Bundle: one DiagnosticReport for an image, and an Observation for each value."""

import base64
import json
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import quote

from orthoserve import __version__
from orthoserve.dicom import tags
from orthoserve.engine import MANUFACTURER, Outcome
from orthoserve.outputs import concepts
from orthoserve.outputs.fhir.context import Context, read_context
from orthoserve.outputs.fhir.datatypes import (
    IDENTIFIER_SYSTEM,
    Element,
    build_concept,
    build_hl7_concept,
    build_quantity,
    drop_empty,
)
from orthoserve.outputs.formatting import (
    ANONYMOUS_READER,
    collect_sources,
    format_evidence,
    get_review_state,
)
from orthoserve.outputs.impression import build_impression
from orthoserve.outputs.summary import Summary, Value
from orthoserve.outputs.text import (
    collect_image_notes,
    format_report_lines,
    format_review_lines,
    to_ascii,
)
from orthoserve.result import NOTICE, Result

FHIR_JSON = "application/fhir+json"
PRELIMINARY, FINAL = "preliminary", "final"
IMAGING_REPORT = concepts.Concept("18748-4", "LN", "Diagnostic imaging study")
INTERVAL = concepts.create_private_concept("interval", "90% interval")
INTERPRETATION_CODES = {"abnormal": "A", "borderline": "E", None: "N"}


def build_bundle(outcomes: Sequence[Outcome]) -> Element:
    """Return the transaction for `outcomes`, which are all those of one image.

    Each resource's identifier follows from the image, and an Observation's also from its quantity,
    side and pane. So a later bundle for the image updates the same resources.
    """
    summary, header = Summary(outcomes), outcomes[0].image_file.header
    image = outcomes[0].result.image
    image_key = tags.get_uid(header, "StudyInstanceUID"), image.sop_instance_uid or image.sha256
    context = read_context(header)
    issued_at = datetime.now().astimezone().isoformat(timespec="milliseconds")
    notes = collect_image_notes(summary)
    observations, key_counts = [], Counter[object]()
    for value in summary.values:
        if value.is_applicable:
            key = value.quantity.name, value.measurement.side, value.outcome.result.image.pane
            # Two frames of a cine loop can be given the same side.
            key_counts[key] += 1
            identifier = str(concepts.derive_uuid(image_key, key, key_counts[key]))
            observation = _build_observation(value, context, notes)
            observations.append(build_entry(observation | {"issued": issued_at}, identifier))
    report = _build_report(summary, context, [entry["fullUrl"] for entry in observations])
    report_entry = build_entry(report | {"issued": issued_at}, str(concepts.derive_uuid(image_key)))
    return {
        "resourceType": "Bundle",
        "type": "transaction",
        "timestamp": issued_at,
        "entry": [report_entry, *observations],
    }


def encode_bundle(bundle: Element) -> bytes:
    return json.dumps(bundle, ensure_ascii=False, allow_nan=False).encode()


def build_entry(resource: Element, identifier: str) -> Element:
    """Return the entry that creates or updates `resource`, whose `identifier` is a UUID.

    The identifier is not written as a URN, since servers rewrite any copy of an entry's `fullUrl`.
    """
    resource = resource | {"identifier": [{"system": IDENTIFIER_SYSTEM, "value": identifier}]}
    token = quote(f"{IDENTIFIER_SYSTEM}|{identifier}", safe=":")
    return {
        "fullUrl": f"urn:uuid:{identifier}",
        "resource": resource,
        "request": {"method": "PUT", "url": f"{resource['resourceType']}?identifier={token}"},
    }


def _get_status(result: Result) -> str:
    """Return `final` if a reader confirmed `result`, or corrected it under their name."""
    sources = collect_sources(result)
    is_final = "confirmed" in sources or (result.reader and "reader" in sources)
    return FINAL if is_final else PRELIMINARY


def _build_reader_references(results: Sequence[Result]) -> list[Element]:
    names = {(r.reader or "").strip(): None for r in results if get_review_state(r)}
    return [{"type": "Practitioner", "display": name} for name in names if name]


def _build_report(summary: Summary, context: Context, observation_urls: list[str]) -> Element:
    is_final = all(_get_status(outcome.result) == FINAL for outcome in summary.main_outcomes)
    titles = dict.fromkeys(outcome.analysis.title for outcome in summary.main_outcomes)
    text = "\n".join(format_report_lines(summary)) + "\n"
    notes = [to_ascii(note) for note in collect_image_notes(summary)]
    impression = to_ascii(build_impression(summary).text)
    return drop_empty(
        resourceType="DiagnosticReport",
        basedOn=context.orders,
        status=FINAL if is_final else PRELIMINARY,
        category=[build_hl7_concept("v2-0074", "RAD")],
        code=build_concept(IMAGING_REPORT, f"{MANUFACTURER} measurements: {', '.join(titles)}"),
        subject=context.subject,
        effectiveDateTime=context.effective_time,
        resultsInterpreter=_build_reader_references([o.result for o in summary.outcomes]),
        result=[{"reference": url} for url in observation_urls],
        imagingStudy=context.studies,
        conclusion=" ".join([impression, *notes, *format_review_lines(summary), NOTICE]),
        presentedForm=[
            {
                "contentType": "text/plain; charset=utf-8",
                "language": "en",
                "data": base64.b64encode(text.encode()).decode(),
            }
        ],
    )


def _build_observation(value: Value, context: Context, image_notes: list[str]) -> Element:
    measurement, result = value.measurement, value.outcome.result
    side, model = measurement.side, result.model
    notes = [f"Corrected by {result.reader or ANONYMOUS_READER}."] if measurement.corrected else []
    notes += [format_evidence([result])] if measurement.interval else []
    site = concepts.get_site_concept(value.outcome.analysis)
    site_text = f"{site.meaning}, {side or 'side unknown'}"
    is_graded = measurement.mark or (measurement.label and value.quantity.abnormal)
    interpretation = build_hl7_concept(
        "v3-ObservationInterpretation", INTERPRETATION_CODES[measurement.mark], value.verdict
    )
    return drop_empty(
        resourceType="Observation",
        basedOn=context.orders,
        status=_get_status(result),
        category=[build_hl7_concept("observation-category", "imaging")],
        code=build_concept(
            concepts.get_quantity_concept(value.quantity),
            value.quantity.title + (f", {side}" if side else ""),
        ),
        subject=context.subject,
        effectiveDateTime=context.effective_time,
        performer=_build_reader_references([result]),
        **_build_value(value),
        interpretation=[interpretation] if is_graded else None,
        note=[{"text": " ".join([*notes, *image_notes, NOTICE])}],
        bodySite=build_concept(site, site_text) if value.quantity.sided else None,
        device={
            "type": "Device",
            "display": f"{MANUFACTURER} {__version__}, {model.name} {model.version}",
        },
        derivedFrom=context.studies,
        component=_build_components(value),
    )


def _build_value(value: Value) -> Element:
    """Return the number, else the class, else the reason that there is neither."""
    measurement = value.measurement
    if measurement.value is not None:
        return {"valueQuantity": build_quantity(measurement.value, measurement.unit)}
    if measurement.label:
        label = concepts.get_label_concept(value.quantity, measurement.label)
        return {"valueCodeableConcept": build_concept(label)}
    reason = build_hl7_concept("data-absent-reason", "not-performed", value.failure_reason)
    return {"dataAbsentReason": reason}


def _build_components(value: Value) -> list[Element]:
    """Return the laterality, the interval and the class of a number, where `value` has them."""
    measurement, components = value.measurement, []
    if measurement.side:
        side = build_concept(concepts.SIDE_CONCEPTS[measurement.side])
        components.append(
            {"code": build_concept(concepts.LATERALITY), "valueCodeableConcept": side}
        )
    if measurement.interval:
        low, high = (build_quantity(bound, measurement.unit) for bound in measurement.interval)
        components.append(
            {"code": build_concept(INTERVAL), "valueRange": {"low": low, "high": high}}
        )
    if measurement.label and measurement.value is not None:
        name = build_concept(concepts.get_class_concept(value.quantity))
        label = build_concept(concepts.get_label_concept(value.quantity, measurement.label))
        components.append({"code": name, "valueCodeableConcept": label})
    return components
