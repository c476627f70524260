import pytest
from fastapi import Request

from orthoserve.api.negotiation import DICOM, JSON, TEXT, choose_format
from sample_images import DICOM_PARTS, PELVIS


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("", JSON),
        ("*/*", JSON),
        ("text/html,application/xml;q=0.9,*/*;q=0.8", JSON),
        ("application/json, text/plain, */*", JSON),
        ("Text/Plain; charset=utf-8", TEXT),
        ("text/*", TEXT),
        (f"{DICOM_PARTS}; transfer-syntax=*, */*", DICOM),
        (f"application/json;q=0.5, {DICOM_PARTS}", DICOM),
        ("application/json;q=0, */*", TEXT),
    ],
)
def test_choose_format_selects_highest_preference(accept, chosen):
    request = Request({"type": "http", "headers": [(b"accept", accept.encode())]})
    assert choose_format(request, (JSON, TEXT, DICOM)) == chosen


@pytest.mark.parametrize("accept", ["application/xml", 'multipart/related; type="image/jpeg"'])
def test_analysis_returns_406_for_unavailable_format(client, accept):
    response = client.post("/v1/auto", content=PELVIS.read_bytes(), headers={"Accept": accept})
    assert (response.status_code, response.json()["code"]) == (406, "not_acceptable")
