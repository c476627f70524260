import base64
import itertools
import json
import re

import imagecodecs
import pytest
import requests
from outcomes import (
    SAMPLE_PATHS,
    SMALL_OVERLAY,
    analyse_sample,
    confirm_outcomes,
    create_item,
    edit_results,
    replace_header,
)

from orthoserve.outputs.fhir import (
    FHIR_JSON,
    build_bundle,
    build_lookup_query,
    encode_bundle,
    is_transaction_accepted,
    reconcile_bundle,
)
from orthoserve.outputs.text import format_report
from sample_images import ULTRASOUND, load_pixels
from validators import run_fhir_server

pytestmark = pytest.mark.filterwarnings("ignore")
STUDY_NUMBERS = itertools.count(1)


@pytest.fixture(scope="module")
def server_url(tmp_path_factory):
    with run_fhir_server(tmp_path_factory.mktemp("fhir")) as url:
        yield url


@pytest.fixture
def new_pelvis(pelvis):
    """The pelvis in a study that the server has not seen."""
    return replace_header(pelvis, StudyInstanceUID=f"1.2.{next(STUDY_NUMBERS)}")


def post_bundle(url, bundle):
    return requests.post(url, encode_bundle(bundle), headers={"Content-Type": FHIR_JSON})


def deliver_outcomes(url, outcomes):
    """Send `outcomes` as the service does, and return the stored report and its Observations."""
    bundle = build_bundle(outcomes)
    lookup_url = f"{url}/{build_lookup_query(bundle)}"
    if transaction := reconcile_bundle(bundle, requests.get(lookup_url).json()):
        response = post_bundle(url, transaction).json()
        assert is_transaction_accepted(transaction, response), response
    resources = [entry["resource"] for entry in requests.get(lookup_url).json()["entry"]]
    [report] = [r for r in resources if r["resourceType"] == "DiagnosticReport"]
    return report, index_observations(resources)


def index_observations(resources):
    return {r["code"]["text"]: r for r in resources if r["resourceType"] == "Observation"}


def get_resources(outcomes):
    return [entry["resource"] for entry in build_bundle(outcomes)["entry"]]


@pytest.mark.parametrize("path", SAMPLE_PATHS, ids=lambda path: path.stem)
def test_build_bundle_is_valid_and_stores_each_value(engine, server_url, path):
    outcomes = analyse_sample(engine, path)
    report, observations = deliver_outcomes(server_url, outcomes)
    assert report["status"] == "preliminary" and len(report["result"]) == len(observations)
    assert base64.b64decode(report["presentedForm"][0]["data"]).decode() == format_report(*outcomes)
    assert report["conclusion"].startswith(format_report(*outcomes).splitlines()[0])
    stored = {
        (o["code"]["coding"][0]["code"], o["valueQuantity"]["value"], o["valueQuantity"]["code"])
        for o in observations.values()
        if "valueQuantity" in o
    }
    measured = [m for m in outcomes[0].result.measurements if m.value is not None]
    assert {(m.name, m.value, m.unit) for m in measured} <= stored


def test_fhir_server_rejects_an_invalid_bundle(server_url, new_pelvis):
    bundle = build_bundle(new_pelvis)
    del bundle["entry"][1]["resource"]["status"]
    response = post_bundle(server_url, bundle)
    assert response.status_code == 400 and not is_transaction_accepted(bundle, response.json())


def test_observation_has_the_side_interval_class_and_interpretation(pelvis):
    observations = index_observations(get_resources(pelvis))
    measurement, right = (
        pelvis[0].result.get("centre_edge", "right"),
        observations["Centre-edge, right"],
    )
    assert right["valueQuantity"]["value"] == measurement.value
    assert right["valueQuantity"]["system"] == "http://unitsofmeasure.org"
    side, interval, label = right["component"]
    assert side["valueCodeableConcept"]["coding"][0]["code"] == "24028007"
    assert (
        tuple(bound["value"] for bound in interval["valueRange"].values()) == measurement.interval
    )
    assert label["valueCodeableConcept"]["coding"][0]["code"] == "dysplastic"
    assert right["interpretation"][0]["coding"][0]["code"] == "A"
    assert observations["Centre-edge, left"]["interpretation"][0]["coding"][0]["code"] == "N"
    assert "interpretation" not in observations["Pelvic height"]


def test_observation_of_a_failed_value_has_its_reason(server_url, new_pelvis):
    def withhold(result):
        result.angles[0].value = result.angles[0].interval = result.angles[0].label = None
        result.angles[0].mark, result.angles[0].reason = None, "teardrop_hidden"

    deliver_outcomes(server_url, new_pelvis[:1])
    _, observations = deliver_outcomes(server_url, edit_results(new_pelvis[:1], withhold))
    failed = observations["Centre-edge, right"]
    assert (
        failed["dataAbsentReason"]["text"] == "keypoint covered" and "valueQuantity" not in failed
    )


def test_sending_again_updates_and_never_overwrites_a_reader(server_url, new_pelvis):
    report, observations = deliver_outcomes(server_url, new_pelvis)
    total = requests.get(f"{server_url}/Observation?_total=accurate").json()["total"]
    confirmed = confirm_outcomes(new_pelvis, "Dr Åberg")
    for outcomes, status in (
        (new_pelvis, "preliminary"),
        (confirmed, "final"),
        (new_pelvis, "final"),
    ):
        stored, stored_observations = deliver_outcomes(server_url, outcomes)
        assert (stored["id"], stored["result"]) == (report["id"], report["result"])
        assert {r["status"] for r in (stored, *stored_observations.values())} == {status}
    assert stored["resultsInterpreter"][0]["display"] == "Dr Åberg"
    assert requests.get(f"{server_url}/Observation?_total=accurate").json()["total"] == total
    assert total >= len(observations) > 10


def test_reconcile_bundle_retracts_the_values_of_a_former_side(server_url, ultrasound):
    def name_left(result):
        for measurement in result.measurements:
            measurement.side = "left"

    _, before = deliver_outcomes(server_url, ultrasound)
    _, after = deliver_outcomes(server_url, edit_results(ultrasound, name_left))
    assert "Alpha, left" in after and "Alpha" not in after
    retracted = requests.get(f"{server_url}/Observation/{before['Alpha']['id']}").json()
    assert retracted["status"] == "entered-in-error"


def test_reconcile_bundle_ignores_other_images_in_the_search_response(pelvis, ultrasound):
    others = build_bundle(confirm_outcomes(ultrasound, "Dr Amos"))["entry"]
    bundle = build_bundle(pelvis)
    assert reconcile_bundle(bundle, {"type": "searchset", "entry": others}) == bundle
    with pytest.raises(ValueError, match="searchset"):
        reconcile_bundle(bundle, {"resourceType": "OperationOutcome"})


def test_report_is_final_only_when_a_reader_has_reviewed_every_limb(pelvis, corrected_pelvis):
    def get_status(outcomes):
        return get_resources(outcomes)[0]["status"]

    anonymous = edit_results(corrected_pelvis, lambda result: setattr(result, "reader", None))
    assert get_status([*corrected_pelvis, pelvis[1]]) == "final"
    assert get_status(anonymous) == "preliminary"
    assert get_status([pelvis[0], *confirm_outcomes(pelvis[1:], "Dr Amos")]) == "preliminary"


def test_identifiers_with_special_characters_stay_text(server_url, new_pelvis):
    patient_id, accession_number = 'a|b,c&d=e$f?#%+ "Ж"', "1&_id=2|,$"
    issuer = create_item(UniversalEntityID="1.2.3", UniversalEntityIDType="ISO")
    outcomes = replace_header(
        new_pelvis,
        StudyInstanceUID="1.2.0.1",
        SpecificCharacterSet="ISO_IR 192",
        PatientID=patient_id,
        IssuerOfPatientID="St <b>Mary</b>",
        IssuerOfPatientIDQualifiersSequence=[issuer],
        AccessionNumber=accession_number,
    )
    outcomes = confirm_outcomes(outcomes, "O'Neil & <Co>")
    for entry in build_bundle(outcomes)["entry"]:
        pattern = r"\w+\?identifier=urn:oid:[0-9.]+%7C[0-9a-f-]{36}"
        assert re.fullmatch(pattern, entry["request"]["url"])
    report, observations = deliver_outcomes(server_url, outcomes)
    for resource in (report, *observations.values()):
        patient = resource["subject"]["identifier"]
        assert (patient["system"], patient["value"]) == ("urn:oid:1.2.3", patient_id)
        assert patient["assigner"] == {"display": "St <b>Mary</b>"}
        assert resource["basedOn"][0]["identifier"]["value"] == accession_number
    assert report["imagingStudy"][0]["identifier"]["value"] == "urn:oid:1.2.0.1"


@pytest.mark.parametrize(
    ("study_time", "offset", "expected"),
    [
        ("1404", "+0100", "2026-03-09T14:04:00+01:00"),
        ("140438.25", None, "2026-03-09"),
        (None, "+0100", "2026-03-09"),
    ],
)
def test_effective_time_has_a_time_only_with_an_offset(pelvis, study_time, offset, expected):
    outcomes = replace_header(
        pelvis, StudyDate="20260309", StudyTime=study_time, TimezoneOffsetFromUTC=offset
    )
    assert get_resources(outcomes)[0]["effectiveDateTime"] == expected


def test_build_bundle_of_a_png_is_valid_and_names_no_patient(engine, server_url):
    data = imagecodecs.png_encode(load_pixels(ULTRASOUND))
    outcomes = engine.run("hip-ultrasound", data, SMALL_OVERLAY).outcomes
    report, _ = deliver_outcomes(server_url, outcomes)
    assert not {"subject", "basedOn", "imagingStudy"} & set(report)
    assert "null" not in json.dumps(build_bundle(outcomes))
