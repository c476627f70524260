"""The page with an API key and Orthanc: a study is opened, corrected and sent."""

from io import BytesIO

import pydicom
import pytest
import requests
from playwright.sync_api import expect
from pydicom.uid import generate_uid
from station import CENTRE_EDGE, REPORT, SOURCIL, chromium_only, create_upload

from peers import run_orthanc
from running import Service, find_free_port
from sample_images import PELVIS, ULTRASOUND, create_dataset, to_bytes

KEY = "a-key-of-twenty-chars"
pytestmark = chromium_only


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """The URLs of a service that needs a key, and of the Orthanc that it reads and writes."""
    directory = tmp_path_factory.mktemp("pacs")
    with run_orthanc(directory, find_free_port(), find_free_port()) as pacs_url:
        settings = {"api_keys": KEY, "dicomweb_url": f"{pacs_url}/dicom-web", "open_from_pacs": 1}
        with Service(directory, **settings) as service:
            yield service.url, pacs_url


def store_study(pacs_url):
    """Store an ultrasound and a pelvis as one study, and return its UID."""
    study_uid = generate_uid()
    for number, (path, description) in enumerate([(ULTRASOUND, "<b>US</b>"), (PELVIS, "Pelvis")]):
        dataset = create_dataset(
            path=path,
            PatientName="Doe^Jane",
            PatientID="P-7",
            StudyInstanceUID=study_uid,
            SeriesInstanceUID=generate_uid(),
            SOPInstanceUID=generate_uid(),
            SeriesNumber=number + 1,
            SeriesDescription=description,
        )
        requests.post(f"{pacs_url}/instances", data=to_bytes(dataset)).raise_for_status()
    return study_uid


def fetch_reports(pacs_url, study_uid):
    """Return the study's structured reports, by instance number."""
    query = {"Level": "Instance", "Query": {"StudyInstanceUID": study_uid, "Modality": "SR"}}
    reports = [
        pydicom.dcmread(BytesIO(requests.get(f"{pacs_url}/instances/{instance}/file").content))
        for instance in requests.post(f"{pacs_url}/tools/find", json=query).json()
    ]
    return sorted(reports, key=lambda report: report.InstanceNumber)


def list_values(report, keyword):
    return [element.value for element in report.iterall() if element.keyword == keyword]


def test_study_is_opened_by_uid_corrected_and_sent(new_station, servers):
    (url, pacs_url), station = servers, new_station()
    study_uid = store_study(pacs_url)

    def send_results():
        with station.page.expect_response("**/send"):
            station["send"].click()
            station["yes"].click()
        expect(station["send-status"]).to_have_text("These values are in the PACS.")
        return station.read_number(CENTRE_EDGE)

    station.page.goto(f"{url}/?studyUID={study_uid}")
    station.submit_text("key", KEY)
    expect(station["progress"]).to_contain_text("Doe, Jane")
    expect(station["worklist-items"].locator("button")).to_contain_text(["<b>US</b>", "Pelvis"])
    expect(station["values"]).to_contain_text("Alpha")
    station.select_worklist_item("Pelvis")
    expect(station[CENTRE_EDGE]).to_be_visible()
    station["send"].click()
    expect(station["reader"]).to_be_focused()
    station["reader"].fill("Ana Núñez")

    sent_values = [send_results()]
    station.correct_handle(SOURCIL, -20)
    expect(station["send-status"]).to_contain_text("Changed since sending")
    sent_values += [send_results()]
    send_results()
    station["undo"].click()
    expect(station["send-status"]).to_contain_text("Changed since sending")
    sent_values += [send_results()]

    reports = fetch_reports(pacs_url, study_uid)
    assert sent_values[0] == sent_values[2] != sent_values[1] and len(reports) == 3
    for report, value in zip(reports, sent_values, strict=True):
        assert value in map(float, list_values(report, "NumericValue"))
    # Another measurement can have the retracted value too, as it did before the correction.
    counts = [[*map(float, list_values(r, "NumericValue"))].count(sent_values[1]) for r in reports]
    assert counts[2] == counts[0] < counts[1]
    assert reports[1].SOPInstanceUID in list_values(reports[2], "ReferencedSOPInstanceUID")
    assert "Núñez" in str(list_values(reports[2], "PersonName"))

    station.page.goto(f"{url}/?studyUID=../not-a-uid")
    station.submit_text("key", KEY)
    expect(station["message"]).not_to_contain_text("key")
    expect(station["worklist"]).to_be_hidden()


def test_wrong_key_is_reported_and_corrections_outlast_a_new_one(new_station, servers):
    station = new_station()
    station.page.goto(servers[0])
    expect(station["message"]).to_contain_text("needs an API key")
    for wrong_key in ("a-wrong-key-of-twenty", f"“{KEY}”"):
        station.choose_files(create_upload(PELVIS))
        station.submit_text("key", wrong_key)
        expect(station["message"]).to_contain_text("not accepted")
    station.submit_text("key", KEY)
    station.wait_for_image(PELVIS.name)

    # The site has changed its keys.
    station.page.route(REPORT, lambda route: route.fulfill(status=401, body="{}"), times=1)
    station.drag_handle(SOURCIL, -20)
    expect(station["key"]).to_be_visible()
    station.submit_text("key", KEY)
    expect(station["standing"]).to_have_text("corrected")
