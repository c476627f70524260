from dataclasses import replace

import pytest
from outcomes import SAMPLE_PATHS, analyse_sample, confirm_outcomes, edit_results

from orthoserve.analyses.codes import EVERY_ROUTE
from orthoserve.analyses.quantity import Quantity
from orthoserve.analyses.registry import ANALYSES
from orthoserve.options import Options
from orthoserve.outputs.dicom.objects import build_image_objects
from orthoserve.outputs.fhir import build_bundle, encode_bundle
from orthoserve.outputs.formatting import format_cell
from orthoserve.outputs.overlay import render_overlay
from orthoserve.outputs.summary import INAPPLICABLE_REASONS
from orthoserve.outputs.text import format_report
from orthoserve.result import NOTICE, Caution, Measurement
from sample_images import CHILD, INFANT, PELVIS

ANGLE = Quantity(
    "test_angle",
    "Test angle",
    "deg",
    labels=("normal", "at_risk", "steep"),
    borderline=("at_risk",),
    abnormal=("steep",),
)


def create_measurement(quantity=ANGLE, value=None, **fields):
    return Measurement(name=quantity.name, side="right", value=value, unit=quantity.unit, **fields)


def edit_measurements(outcomes, side, names=None, **fields):
    """Return `outcomes` with `fields` set on the measurements of `side`, or only on `names`."""

    def edit(result):
        for measurement in result.measurements:
            if measurement.side == side and (names is None or measurement.name in names):
                for field, value in fields.items():
                    setattr(measurement, field, value)

    return edit_results(outcomes, edit)


def withhold_measurements(outcomes, side, reason, names=None):
    empty = dict.fromkeys(("value", "interval", "label", "mark", "note"))
    return edit_measurements(outcomes, side, names, reason=reason, **empty)


def get_lines(outcomes):
    return format_report(*outcomes).splitlines()


@pytest.fixture
def normal_pelvis(pelvis):
    """The pelvis with the normal left hip's values on both sides."""

    def copy_left_hip(result):
        result.warnings = []
        for group in (result.angles, result.distances, result.scores):
            left = [m for m in group if m.side == "left"]
            right = [m.model_copy(update={"side": "right"}) for m in left]
            group[:] = [m for m in group if m.side != "right"] + right
            for measurement in group:
                measurement.mark = None

    return edit_results(pelvis, copy_left_hip)


@pytest.mark.parametrize("path", SAMPLE_PATHS, ids=lambda path: path.stem)
def test_format_report_gives_each_value_on_its_own_side(engine, path):
    outcomes = analyse_sample(engine, path)
    lines = get_lines(outcomes)
    assert lines[0].startswith("Impression: ") and lines[-1] == NOTICE
    assert len(lines) <= 6 and all(line.isascii() for line in lines)
    for measurement in outcomes[0].result.measurements:
        prefix = f"{measurement.side.title()}: " if measurement.side else ""
        text = " ".join(line for line in lines if line.startswith(prefix))
        if measurement.value and (measurement.label or measurement.name != "crowe"):
            assert f"{abs(measurement.value):g}" in text


def test_format_report_of_a_normal_pelvis_has_at_most_six_lines(normal_pelvis):
    lines = get_lines(normal_pelvis)
    assert lines[0] == "Impression: Both hips within limits on every graded value."
    assert len(lines) <= 6 and sum(line.startswith("Positioning: ") for line in lines) == 1
    text = " ".join(lines).lower()
    assert text.count("obliquity") == 1
    assert "crowe" not in text and "hips are not assessed" not in text


def test_impression_puts_the_abnormal_side_first(normal_pelvis):
    outcomes = edit_measurements(normal_pelvis, "right", ["sharp"], value=41.5, mark="borderline")
    outcomes = edit_measurements(
        outcomes, "left", ["centre_edge", "tonnis"], value=15.0, label="dysplastic", mark="abnormal"
    )
    assert get_lines(outcomes)[0] == (
        "Impression: Left hip abnormal: Centre-edge 15.0 deg, Tonnis 15.0 deg (dysplastic). "
        "Right hip borderline: Sharp 41.5 deg."
    )


def test_impression_never_clears_a_hip_that_lacks_a_graded_value(normal_pelvis):
    outcomes = withhold_measurements(normal_pelvis, "left", "teardrop_hidden", ["sharp"])
    impression, _, left, *_ = get_lines(outcomes)
    assert impression.startswith(
        "Impression: Left hip incomplete (keypoint covered): Sharp not measured. Right hip"
    )
    assert left.endswith("Not measured (keypoint covered): Sharp.")


def test_format_report_says_why_a_hip_has_no_value(normal_pelvis):
    lines = get_lines(withhold_measurements(normal_pelvis, "right", "implant"))
    assert lines[0].startswith("Impression: Right hip not assessed (implant). Left hip")
    assert lines[1] == "Right: not assessed (implant)."


def test_format_report_omits_the_hip_that_the_image_does_not_show(normal_pelvis):
    text = format_report(*withhold_measurements(normal_pelvis[:1], "right", "single_hip"))
    assert text.startswith("Impression: Left hip within limits") and "Right" not in text


def test_format_report_omits_what_does_not_apply_to_an_infant(engine):
    assert "Centre-edge" not in format_report(*analyse_sample(engine, INFANT))


def test_format_report_gives_a_value_of_two_routes_once(engine):
    outcomes = analyse_sample(engine, CHILD)
    assert [outcome.result.analysis for outcome in outcomes[:2]] == ["child-pelvis", "perthes"]
    _, right, left, *_ = get_lines(outcomes)
    assert all(line.count("Migration") == 1 and "Perthes score" in line for line in (right, left))


def test_format_report_of_positioning_alone_says_that_hips_are_not_assessed(pelvis):
    impression, positioning, *_ = get_lines(pelvis[1:])
    assert impression.startswith("Impression: Positioning only: the hips are not assessed.")
    assert positioning.startswith("Positioning: ")


def test_format_report_keeps_two_panes_of_one_side_apart(ultrasound):
    panes = [
        edit_results(ultrasound, lambda result, pane=pane: setattr(result.image, "pane", pane))[0]
        for pane in (1, 2)
    ]
    impression, first, second, *_ = get_lines(panes)
    assert "Hip (side unknown, picture 2)" in impression
    assert first.startswith("Side unknown, picture 1: ")
    assert second.startswith("Side unknown, picture 2: ")
    urls = [entry["fullUrl"] for entry in build_bundle(panes)["entry"]]
    assert len(set(urls)) == len(urls) == 2 * len(build_bundle(ultrasound)["entry"]) - 1


def test_format_report_attributes_a_note_to_the_pane_that_it_describes(ultrasound):
    def create_pane(number, *codes):
        def edit(result):
            result.image.pane = number
            result.warnings = [Caution(code=code, message=f"{code} {number}.") for code in codes]

        return edit_results(ultrasound, edit)[0]

    panes = create_pane(1, "split_screen"), create_pane(2, "split_screen", "stress_view")
    assert get_lines(panes)[-2] == "Side unknown. Side unknown, picture 2: stress_view 2."
    assert get_lines(panes[:1])[-2] == "Side unknown. split_screen 1."


def test_every_output_states_exchanged_sides(engine):
    outcomes = engine.run("auto", PELVIS, Options(overlay="none", swap_sides=True)).outcomes
    [sentence] = [w.message for w in outcomes[0].result.warnings if w.code == "sides_swapped"]
    assert format_report(*outcomes).count(sentence) == 1
    assert sentence.encode() in encode_bundle(build_bundle(outcomes))
    assert all(sentence.encode() in o.encode_file() for o in build_image_objects(outcomes))


def test_every_output_takes_a_new_quantity_from_its_declaration(pelvis):
    measurement = create_measurement(value=61.5, label="steep", mark="abnormal")
    [outcome] = edit_results(pelvis[:1], lambda result: result.angles.append(measurement))
    analysis = replace(outcome.analysis, quantities=(*outcome.analysis.quantities, ANGLE))
    outcome = replace(outcome, analysis=analysis)
    assert all("Test angle 61.5 deg (steep)" in line for line in get_lines([outcome])[:2])
    assert b"test_angle_label" in build_image_objects([outcome], ["sr"])[0].encode_file()
    assert b"test_angle_label" in encode_bundle(build_bundle([outcome]))
    assert render_overlay(outcome).tobytes() != render_overlay(pelvis[0]).tobytes()


def test_format_report_names_the_reader_and_what_was_not_reviewed(engine, pelvis):
    assert "Confirmed by Dr Åberg." in get_lines(confirm_outcomes(pelvis, "Dr Åberg"))
    first, *others = analyse_sample(engine, CHILD)
    line = get_lines([*confirm_outcomes([first], "Dr Amos"), *others])[-2]
    assert line.startswith("Confirmed by Dr Amos. Not reviewed: right ") and "Perthes score" in line


@pytest.mark.parametrize(
    ("value", "label", "mark", "expected"),
    [
        (20.0, "normal", None, "normal"),
        (20.0, "normal", "borderline", "near the limit"),
        (20.0, "steep", "borderline", "near the limit"),
        (20.0, "at_risk", "borderline", "at risk"),
        (20.0, "steep", "abnormal", "steep"),
        (20.0, "at_risk", "abnormal", "abnormal"),
        (20.0, None, "borderline", "near the limit"),
        (None, "steep", "abnormal", "abnormal"),
        (None, "normal", None, ""),
    ],
)
def test_format_cell_gives_one_verdict(value, label, mark, expected):
    assert (
        format_cell(ANGLE, create_measurement(value=value, label=label, mark=mark)).label
        == expected
    )


def test_format_cell_states_doubt_about_an_abnormal_grade_instead_of_its_note():
    measurement = create_measurement(label="steep", mark="borderline", note="displaced")
    assert format_cell(ANGLE, measurement).label == "near the limit"


def test_inapplicable_reasons_are_codes_that_a_route_declares():
    all_codes = [EVERY_ROUTE, *(analysis.codes for analysis in ANALYSES.values())]
    assert {code for c in all_codes for code in (*c.reasons, *c.flags)} >= INAPPLICABLE_REASONS


def test_format_cell_leads_with_the_grade_of_a_named_number():
    quantity = replace(ANGLE, unit="1", value_name="ratio")
    fields = {"label": "steep", "mark": "abnormal", "note": "displaced", "interval": (0.1, 0.1)}
    cell = format_cell(quantity, create_measurement(quantity, 0.101, **fields))
    assert (cell.text, cell.label, cell.detail) == ("steep", "displaced; ratio 0.101", "")


def test_format_cell_gives_a_direction_in_place_of_a_sign():
    quantity = Quantity("deviation", "Deviation", "mm", label_is_sign=True)
    measurement = create_measurement(quantity, -21.4, label="medial", interval=(-22.9, -19.9))
    cell = format_cell(quantity, measurement)
    assert (cell.text, cell.label, cell.detail) == ("21.4 mm", "medial", "19.9 to 22.9")


def test_auto_answers_text_with_one_report(client, pelvis):
    headers = {"Accept": "text/plain"}
    response = client.post("/v1/auto", content=PELVIS.read_bytes(), headers=headers)
    assert response.headers["content-type"] == "text/plain; charset=utf-8"
    assert response.text == format_report(*pelvis)
