import re
import subprocess
from collections import Counter, defaultdict
from dataclasses import replace
from io import BytesIO

import numpy as np
import pydicom
import pytest
from outcomes import (
    REPLACED_HIP,
    SAMPLE_PATHS,
    analyse_sample,
    create_item,
    edit_results,
    encode_files,
    read_datasets,
    replace_header,
)
from pydicom import Dataset, uid
from pydicom._uid_dict import UID_dictionary
from pydicom.sr.codedict import codes as standard_codes

from orthoserve.analyses.registry import ANALYSES
from orthoserve.errors import NotApplicable
from orthoserve.outputs import concepts
from orthoserve.outputs.dicom import codes
from orthoserve.outputs.dicom.encoding import COMPRESSED_SYNTAXES
from orthoserve.outputs.dicom.objects import build_explanation, build_image_objects
from orthoserve.outputs.overlay import render_overlay
from orthoserve.outputs.text import format_report
from peers import split_multipart
from running import find_program
from sample_images import DICOM_PARTS, ULTRASOUND, create_dataset, load_pixels, to_bytes
from validators import check_valid, find_items, get_code_value, iterate_items

pytestmark = pytest.mark.filterwarnings("ignore")
IMAGE_CLASSES = [
    *(key for key, (name, *_) in UID_dictionary.items() if "Image Storage" in name),
    uid.EnhancedUSVolumeStorage,
    "1.3.46.670589.2.3.1.1",
]


def create_lut(first_value, entries, bit_depth=16):
    lut = Dataset()
    lut.add_new("LUTDescriptor", "US", [len(entries), first_value, bit_depth])
    lut.add_new("LUTData", "OW", np.asarray(entries, "<u2").tobytes())
    return lut


def get_groups(report):
    """Return the measurement groups of `report` by tracking identifier."""
    return {find_items(g, "112039")[0].TextValue: g for g in find_items(report, "125007")}


@pytest.mark.parametrize("path", SAMPLE_PATHS, ids=lambda path: path.stem)
def test_build_image_objects_gives_three_valid_objects_that_hold_the_text(engine, tmp_path, path):
    outcomes = analyse_sample(engine, path)
    files = encode_files(outcomes)
    check_valid(files, tmp_path)
    capture, report, state = (pydicom.dcmread(BytesIO(data)) for data in files)
    assert [dataset.Modality for dataset in (capture, report, state)] == ["OT", "SR", "PR"]
    lines = format_report(*outcomes).splitlines()
    first = next(item for item in report.ContentSequence if item.RelationshipType == "CONTAINS")
    assert first.TextValue.splitlines() == capture.ImageComments.splitlines() == lines
    texts = state.GraphicAnnotationSequence[0].TextObjectSequence
    rows = [text.UnformattedTextValue for text in texts if "AnchorPoint" not in text]
    assert lines[0].startswith(rows[0]) and rows[-1] == lines[-1]
    assert all(outcomes[0].result.image.sop_instance_uid.encode() in data for data in files)


def test_build_image_objects_builds_only_the_requested_types(pelvis):
    assert [o.object_type for o in build_image_objects(pelvis, {"pr", "sr"})] == ["sr", "pr"]


def test_build_image_objects_is_valid_for_every_image_class(ultrasound, tmp_path):
    [outcome], files = ultrasound, {}
    for sop_class in IMAGE_CLASSES:
        for photometric, frame_count in (("MONOCHROME2", 1), ("RGB", 3)):
            header = Dataset(outcome.image_file.header.copy())
            header.file_meta = outcome.image_file.header.file_meta
            header.add_new("SOPClassUID", "UI", sop_class)
            header.add_new("PhotometricInterpretation", "CS", photometric)
            image_file = replace(outcome.image_file, header=header, frames=frame_count)
            # The capture references no frame, so it is the same in both cases.
            types = ("sc", "sr", "pr") if frame_count == 1 else ("sr", "pr")
            objects = build_image_objects([replace(outcome, image_file=image_file)], types)
            assert ("Color" in uid.UID(objects[-1].sop_class).name) == (photometric == "RGB")
            files |= {result.uid: result.encode_file() for result in objects}
    assert len(files) == 5 * len(IMAGE_CLASSES) > 350
    check_valid(list(files.values()), tmp_path)


@pytest.mark.parametrize(
    ("sop_class", "frame_number"),
    [(uid.UltrasoundMultiFrameImageStorage, 2), ("1.2.840.10008.5.1.4.1.1.3", None)],
)
def test_dicom_response_names_the_measured_frame(client, tmp_path, sop_class, frame_number):
    frames = np.stack([load_pixels(ULTRASOUND)] * 2)
    loop = to_bytes(create_dataset(frames, ULTRASOUND, NumberOfFrames=2, SOPClassUID=sop_class))
    headers = {"Accept": DICOM_PARTS}
    response = client.post("/v1/hip-ultrasound?frame=1", content=loop, headers=headers)
    parts = split_multipart(response.headers["content-type"], response.content)
    check_valid(parts, tmp_path)
    [image] = pydicom.dcmread(BytesIO(parts[2])).ReferencedSeriesSequence[0].ReferencedImageSequence
    assert image.ReferencedSOPClassUID == sop_class
    assert image.get("ReferencedFrameNumber") == frame_number
    assert all(b"Measured on frame 2 of 2" in part for part in parts)


def test_objects_of_a_loop_put_each_hip_on_its_own_frame(ultrasound, tmp_path):
    def create_outcome(side, frame):
        def edit(result):
            result.image.frame = frame
            for item in (*result.measurements, *result.keypoints):
                item.side = side

        loop = replace_header(ultrasound, SOPClassUID=uid.UltrasoundMultiFrameImageStorage)
        [outcome] = edit_results(loop, edit)
        return replace(outcome, image_file=replace(outcome.image_file, frames=9))

    outcomes = [create_outcome("right", 2), create_outcome("left", 6)]
    check_valid(encode_files(outcomes), tmp_path)
    capture, report, state = read_datasets(outcomes)
    assert "Right: Measured on frame 3 of 9." in capture.ImageComments
    assert "Left: Measured on frame 7 of 9." in capture.ImageComments
    [image, *_] = find_items(get_groups(report)["hip-ultrasound left"], "260753009")
    assert image.ReferencedSOPSequence[0].ReferencedFrameNumber == 7
    references = [item.ReferencedImageSequence[0] for item in state.GraphicAnnotationSequence]
    assert {reference.ReferencedFrameNumber for reference in references} == {3, 7}


def test_structured_report_holds_each_value_once_with_the_hips_first(engine):
    outcomes = analyse_sample(engine, REPLACED_HIP)
    result, [report] = outcomes[0].result, read_datasets(outcomes, object_types=["sr"])
    assert report.ContentTemplateSequence[0].TemplateIdentifier == "1500"
    groups = get_groups(report)
    assert list(groups)[:4] == [
        *("pelvis-xray right", "pelvis-xray left", "pelvis-xray both", "pelvis-tilt both")
    ]
    assert len(find_items(report, "pelvic_obliquity")) == len(find_items(report, "tilt")) == 1
    assert {m.value is None for m in result.measurements} == {True, False}
    for measurement in result.measurements:
        [item] = find_items(groups[f"pelvis-xray {measurement.side or 'both'}"], measurement.name)
        if measurement.value is None:
            assert get_code_value(item.ConceptCodeSequence[0]) == "114006"
            assert item.ContentSequence[0].TextValue == measurement.reason
            continue
        numbers = [n.MeasuredValueSequence[0] for n in iterate_items(item) if n.ValueType == "NUM"]
        expected = [measurement.value, *(measurement.interval or ())]
        assert [number.NumericValue for number in numbers] == expected
        assert get_code_value(numbers[0].MeasurementUnitsCodeSequence[0]) == measurement.unit
        assert bool(find_items(item, "121402")) == bool(measurement.mark)
    points = [i.GraphicData for i in iterate_items(report) if i.get("GraphicType") == "POINT"]
    expected = [(k.x + 0.5, k.y + 0.5) for k in result.keypoints]
    assert np.array(points) == pytest.approx(np.array(expected), abs=1e-3)


def test_structured_report_gives_each_group_the_coordinates_that_ohif_needs(pelvis):
    groups = find_items(read_datasets(pelvis)[1], "125007")
    assert all("SCOORD" in [item.ValueType for item in group.ContentSequence] for group in groups)
    right, left = (np.reshape(find_items(g, "121112")[0].GraphicData, (-1, 2)) for g in groups[:2])
    assert right[:, 0].mean() < left[:, 0].mean()


def test_objects_say_that_an_ultrasound_has_no_side(ultrasound):
    datasets = read_datasets(ultrasound)
    assert all(name.endswith(" side unknown") for name in get_groups(datasets[1]))
    assert all("side unknown" in dataset.ContentDescription for dataset in datasets)


def test_objects_name_each_pack_as_contributing_equipment(pelvis):
    expected = {model.name: model.version for o in pelvis for model in o.result.models}
    for dataset in read_datasets(pelvis):
        equipment = dataset.ContributingEquipmentSequence
        assert {e.ManufacturerModelName: e.SoftwareVersions for e in equipment} == expected
        assert len({e.DeviceUID for e in equipment}) == len(expected)
        assert {e.PurposeOfReferenceCodeSequence[0].CodeValue for e in equipment} == {"109102"}


def test_structured_report_names_the_examination_and_the_order(pelvis, ultrasound, tmp_path):
    def get_procedure(report):
        return find_items(report, "121058")[0].ConceptCodeSequence[0].CodeValue

    code = create_item(CodeValue="RX12", CodingSchemeDesignator="99RIS", CodeMeaning="Pelvis AP")
    request = create_item(RequestedProcedureID="RP 7", RequestedProcedureCodeSequence=[code])
    outcomes = replace_header(pelvis, AccessionNumber="A17", RequestAttributesSequence=[request])
    check_valid(encode_files(outcomes), tmp_path)
    report = read_datasets(outcomes)[1]
    [order] = report.ReferencedRequestSequence
    assert (order.AccessionNumber, order.RequestedProcedureID) == ("A17", "RP 7")
    assert order.StudyInstanceUID == report.StudyInstanceUID
    assert get_procedure(report) == "RX12"
    unordered = read_datasets(replace_header(pelvis, AccessionNumber=None))[1]
    assert "ReferencedRequestSequence" not in unordered
    assert get_procedure(unordered) == "43468-8"
    assert get_procedure(read_datasets(ultrasound)[1]) == "16310003"


def test_private_codes_have_one_meaning_each():
    meanings = defaultdict(set)
    for analysis in ANALYSES.values():
        for name in analysis.keypoints:
            meanings[name].add(("keypoint", name))
        for quantity in analysis.quantities:
            concept = concepts.get_quantity_concept(quantity)
            meanings[concept.value].add((concept.meaning, quantity.unit))
            meanings[concepts.get_class_concept(quantity).value].add(("class", quantity.name))
            for label in quantity.labels:
                # A numeral means something only within its classification.
                scope = quantity.name if re.search("[IVXD]", label) else None
                meanings[concepts.get_label_concept(quantity, label).value].add((scope, label))
    assert {code: found for code, found in meanings.items() if len(found) > 1} == {}
    assert {"crowe.I", "ihdi.I", "femoral_head_coverage.ddh", "ddh", "dysplastic"} <= set(meanings)


def test_standard_codes_are_in_the_dicom_content_mapping_resource():
    for code in (
        *(codes.PROCESSING_EQUIPMENT, codes.RADIOGRAPHY, codes.ULTRASONOGRAPHY, codes.SUMMARY),
        *(*codes.NORMALITIES.values(), *map(codes.build_code, concepts.SIDE_CONCEPTS.values())),
    ):
        scheme = getattr(standard_codes, code["CodingSchemeDesignator"])
        assert (code["CodeValue"], code["CodeMeaning"]) in {
            (concept.value, concept.meaning)
            for concept in (getattr(scheme, name) for name in scheme.dir(code["CodeMeaning"][:2]))
        }


def test_presentation_state_has_the_overlays_lines_and_the_sources_display(pelvis, tmp_path):
    display = {
        "PhotometricInterpretation": "MONOCHROME1",
        "RescaleSlope": 2,
        "RescaleIntercept": -5,
    }
    outcomes = replace_header(pelvis, **display, WindowCenter=[2000, 100], WindowWidth=[4000, 100])
    check_valid(encode_files(outcomes), tmp_path)
    state = read_datasets(outcomes)[2]
    lines = [
        np.array(graphic.GraphicData)
        for annotation in state.GraphicAnnotationSequence
        for graphic in annotation.GraphicObjectSequence
        if graphic.GraphicType == "POLYLINE"
    ]
    strokes = pelvis[0].drawing.strokes
    assert len(lines) == len({(tuple(stroke.points), stroke.colour) for stroke in strokes})
    last = np.ravel(strokes[-1].points) + 0.5
    assert any(line.shape == last.shape and np.allclose(line, last, atol=1e-3) for line in lines)
    assert (state.PresentationLUTShape, state.RescaleSlope) == ("INVERSE", 2)
    assert state.SoftcopyVOILUTSequence[0].WindowCenter == 2000


def test_presentation_state_keeps_luts_and_an_enhanced_images_window(pelvis, tmp_path):
    ramp = np.arange(4096)
    with_luts = replace_header(
        pelvis,
        PixelRepresentation=1,
        ModalityLUTSequence=[create_lut(63488, ramp * 16)],
        VOILUTSequence=[create_lut(0, ramp, bit_depth=12)],
        WindowCenter=None,
    )
    window = create_item(FrameVOILUTSequence=[create_item(WindowCenter=70, WindowWidth=300)])
    enhanced = replace_header(pelvis, SharedFunctionalGroupsSequence=[window], WindowCenter=None)
    check_valid([encode_files(with_luts)[2], encode_files(enhanced)[2]], tmp_path)
    state = read_datasets(with_luts)[2]
    assert state.ModalityLUTSequence[0].LUTDescriptor == [4096, -2048, 16]
    entries = np.frombuffer(state.SoftcopyVOILUTSequence[0].VOILUTSequence[0].LUTData, "<u2")
    assert entries / 0xFFFF == pytest.approx(ramp / 4095, abs=1e-4)
    assert read_datasets(enhanced)[2].SoftcopyVOILUTSequence[0].WindowWidth == 300


@pytest.mark.parametrize("photometric", ["MONOCHROME2", "RGB"])
def test_presentation_state_keeps_overlay_planes_and_shutters(pelvis, tmp_path, photometric):
    shutters = {
        "ShutterShape": ["CIRCULAR", "POLYGONAL"],
        "CenterOfCircularShutter": [200, 300],
        "RadiusOfCircularShutter": 250,
        "VerticesOfThePolygonalShutter": [1, 1, 1, 500, 400, 300],
    }
    outcomes = replace_header(pelvis, **shutters, PhotometricInterpretation=photometric)
    outcomes[0].image_file.header.add_new(0x60020010, "US", 32)
    check_valid(encode_files(outcomes)[2:], tmp_path)
    state = read_datasets(outcomes)[2]
    assert {keyword: state.get(keyword) for keyword in shutters} == shutters
    assert state[0x60021001].value in [layer.GraphicLayer for layer in state.GraphicLayerSequence]


def test_objects_of_a_study_form_three_series_with_described_instances(pelvis, ultrasound):
    datasets = [
        dataset
        for number, outcomes in enumerate((pelvis, ultrasound), 1)
        for dataset in read_datasets(
            replace_header(
                outcomes, SOPInstanceUID=f"1.2.{number}", SeriesNumber=4, InstanceNumber=number
            )
        )
    ]
    series = Counter((d.SeriesInstanceUID, d.SeriesNumber, d.SeriesDescription) for d in datasets)
    assert list(series.values()) == [2, 2, 2]
    assert len({(d.SeriesInstanceUID, d.InstanceNumber) for d in datasets}) == 6
    assert datasets[0].ContentDescription == "pelvis-xray, both sides, series 4 image 1"
    others = read_datasets(replace_header(pelvis, StudyInstanceUID="1.2.99"))
    assert not {d.SeriesInstanceUID for d in others} & {d.SeriesInstanceUID for d in datasets}


def test_corrected_objects_name_the_reader_and_the_corrected_values(corrected_pelvis, tmp_path):
    check_valid(encode_files(corrected_pelvis), tmp_path)
    report = read_datasets(corrected_pelvis)[1]
    commented = {
        get_code_value(item.ConceptNameCodeSequence[0])
        for item in iterate_items(report)
        for child in item.get("ContentSequence", [])
        if child.get("TextValue") == "Corrected by Dr Zoë = 李"
    }
    assert commented == {m.name for m in corrected_pelvis[0].result.measurements if m.corrected}
    assert "centre_edge" in commented and "neck_shaft" not in commented
    assert (
        "Corrected by Dr Zoë = 李: right Centre-edge" in find_items(report, "121111")[0].TextValue
    )
    assert report.ContentDescription.startswith("pelvis-xray, both sides, corrected")


def test_encode_dataset_holds_the_same_values_in_implicit_vr(pelvis):
    for result in build_image_objects(pelvis):
        data = result.encode_dataset(uid.ImplicitVRLittleEndian)
        implicit = pydicom.dcmread(BytesIO(data), force=True)
        explicit = pydicom.dcmread(BytesIO(result.encode_file()))
        assert implicit.original_encoding == (True, True)
        assert [(e.tag, e.value) for e in implicit.iterall() if e.VR != "SQ"] == [
            (e.tag, e.value) for e in explicit.iterall() if e.VR != "SQ"
        ]


@pytest.mark.parametrize(
    ("syntax", "decoder"), list(zip(COMPRESSED_SYNTAXES, ("dcmdjpls", "dcmdjpeg"), strict=True))
)
def test_encode_file_compresses_the_picture_losslessly(pelvis, tmp_path, syntax, decoder):
    [capture] = build_image_objects(pelvis, ["sc"])
    compressed = capture.encode_file(syntax)
    check_valid([compressed], tmp_path)
    assert len(compressed) < 0.7 * len(capture.encode_file())
    subprocess.run([find_program(decoder), tmp_path / "0.dcm", tmp_path / "native.dcm"], check=True)
    decoded = pydicom.dcmread(tmp_path / "native.dcm")
    assert decoded.SOPInstanceUID == capture.uid
    assert np.array_equal(decoded.pixel_array, render_overlay(*pelvis)[..., ::-1])


def test_encode_file_refuses_to_compress_a_report(pelvis):
    with pytest.raises(ValueError, match="sr has no syntax"):
        build_image_objects(pelvis, ["sr"])[0].encode_file(uid.JPEGLSLossless)


def test_secondary_capture_keeps_lossy_image_compression(pelvis):
    assert "LossyImageCompression" not in read_datasets(pelvis)[0]
    tagged = replace_header(pelvis, LossyImageCompression="01")
    untagged = replace_header(pelvis)
    untagged[0].image_file.header.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    assert [read_datasets(o)[0].LossyImageCompression for o in (tagged, untagged)] == ["01", "01"]


def test_build_explanation_gives_valid_objects_with_the_reason(pelvis, tmp_path):
    header, refusal = pelvis[0].image_file.header, NotApplicable("wrong_view", "A lateral view.")
    files = [build_explanation(header, refusal, name).encode_file() for name in ("sc", "sr")]
    check_valid(files, tmp_path)
    assert all(b"not measured (wrong_view).\r\nA lateral view." in data for data in files)
    assert pydicom.dcmread(BytesIO(files[0])).pixel_array.max() == 255


def test_auto_refuses_its_own_objects(client, pelvis):
    responses = [client.post("/v1/auto", content=data) for data in encode_files(pelvis)]
    assert [r.json()["code"] for r in responses] == ["own_output", "no_pixels", "no_pixels"]


def test_dicom_response_needs_the_sources_uids(client):
    data = to_bytes(create_dataset(StudyInstanceUID=None))
    response = client.post("/v1/auto", content=data, headers={"Accept": DICOM_PARTS})
    assert (response.status_code, response.json()["code"]) == (415, "no_dicom_identity")
