import pytest
from pydicom import Dataset

from orthoserve.errors import NotApplicable, SetupError
from orthoserve.pacs.selection import is_leg_examination, read_enabled_routes, select_routes
from orthoserve.settings import Settings


def create_header(**attributes):
    header = Dataset()
    header.update({"Modality": "DX"} | attributes)
    return header


@pytest.mark.parametrize(
    "attributes",
    [
        {"BodyPartExamined": "LEG"},
        {"BodyPartExamined": "WHOLE_LEGS"},
        {"BodyPartExamined": "LOWERLIMB"},
        {"BodyPartExamined": "PELVIS", "SeriesDescription": "Long-leg AP 1/3"},
        {"ProtocolName": "W_Ganzbein_ap"},
        {"BodyPartExamined": "EXTREMITY", "StudyDescription": "XR LEG LENGTH"},
        {"StudyDescription": "XR Hip to Ankle, standing"},
    ],
    ids=str,
)
def test_is_leg_examination_recognises_source_image(attributes):
    assert is_leg_examination(create_header(**attributes))


@pytest.mark.parametrize(
    "attributes",
    [
        {},
        {"BodyPartExamined": "EXTREMITY"},
        {"BodyPartExamined": "FROGLEG"},
        {"BodyPartExamined": "HIP", "SeriesDescription": "Frog leg lateral"},
        {"BodyPartExamined": "PELVIS", "StudyDescription": "XR long leg"},
        {"StudyDescription": "XR pelvis and long leg"},
        {"BodyPartExamined": "LEG", "Modality": "US"},
    ],
    ids=str,
)
def test_is_leg_examination_passes_hip_image(attributes):
    assert not is_leg_examination(create_header(**attributes))


def test_select_routes_refuses_leg_when_its_route_is_disabled():
    with pytest.raises(NotApplicable):
        select_routes(create_header(BodyPartExamined="LEG"), Settings(pacs_routes="pelvis-xray"))


def test_read_enabled_routes_names_unknown_route():
    assert read_enabled_routes(Settings(pacs_routes=" Long_Leg,")) == ["long-leg"]
    with pytest.raises(SetupError, match="names pelvis; the routes are"):
        read_enabled_routes(Settings(pacs_routes="pelvis,long-leg"))
