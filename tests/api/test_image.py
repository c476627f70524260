import json

import numpy as np
import pytest

from orthoserve.api import image as endpoint
from peers import split_multipart
from sample_images import ULTRASOUND, create_dataset, load_pixels, to_bytes


def fetch_pixels(client, dataset, **query):
    response = client.post("/v1/film", content=to_bytes(dataset), params=query)
    assert response.headers["Cache-Control"] == "no-store"
    about, received = split_multipart(response.headers["Content-Type"], response.content)
    about = json.loads(about)
    received = np.frombuffer(received, f"<u{about['bits'] // 8}")
    return about, received.reshape(-1, about["rows"], about["columns"])


def test_film_endpoint_returns_every_stored_value(client):
    pixels = np.arange(4096, dtype=np.uint16).reshape(64, 64)
    assert (
        fetch_pixels(client, create_dataset(pixels, BitsStored=12, HighBit=11))[1] == pixels
    ).all()
    signed = create_dataset(
        pixels.astype(np.int16) - 2000, PixelRepresentation=1, BitsStored=16, HighBit=15
    )
    received = fetch_pixels(client, signed)[1]
    assert (received - received.min() == pixels).all()
    assert fetch_pixels(client, create_dataset(PhotometricInterpretation="MONOCHROME1"))[0][
        "inverted"
    ]


def test_film_endpoint_returns_long_loop_in_runs(client, monkeypatch):
    frames = np.stack([np.full_like(load_pixels(ULTRASOUND), value) for value in range(5)])
    monkeypatch.setattr(endpoint, "RUN_PIXELS", 2 * frames[0].size)
    loop = create_dataset(frames, ULTRASOUND, NumberOfFrames=5)
    for frame, run in ((0, [0, 1]), (3, [2, 3]), (4, [4])):
        about, received = fetch_pixels(client, loop, frame=frame)
        assert (about["frames"], about["first_frame"], list(received[:, 0, 0])) == (5, run[0], run)
    assert client.post("/v1/film?frame=5", content=to_bytes(loop)).json()["code"] == "no_such_frame"


@pytest.mark.parametrize(
    "tags, expected",
    [
        ({"PatientAge": "001Y"}, "1 year"),
        ({"PatientBirthDate": "20240220"}, "10 days"),
        ({"PatientBirthDate": "20240118"}, "6 weeks"),
        ({"PatientBirthDate": "20230215"}, "12 months"),
        ({"PatientBirthDate": "20210301"}, "3 years"),
        ({}, ""),
    ],
)
def test_film_endpoint_formats_age(client, tags, expected):
    header = {"PatientAge": None, "PatientBirthDate": None, "StudyDate": "20240301"} | tags
    assert fetch_pixels(client, create_dataset(**header))[0]["age"] == expected
