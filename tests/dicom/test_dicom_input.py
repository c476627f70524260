import struct
from io import BytesIO

import cv2
import imagecodecs
import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import Dataset, uid
from pydicom.pixels import apply_color_lut, apply_modality_lut

import mutations
from orthoserve import Refusal
from orthoserve.dicom.image_file import read_image_file
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Limits, Options
from sample_images import (
    ENCODERS,
    PUBLIC_DATA,
    SYNTAXES,
    ULTRASOUND,
    create_dataset,
    encapsulate_streams,
    encode_sample,
    get_angles,
    load_pixels,
    needs_public_data,
    to_bytes,
)


def read_file(source, limits=None, **options):
    data = to_bytes(source) if isinstance(source, Dataset) else source
    return read_image_file(data, Options(**options), limits or Limits())


def get_refusal(source, **options):
    with pytest.raises(Refusal) as caught:
        read_file(source, **options).read_frame(0)
    return caught.value.status, caught.value.code


def create_lut(table):
    item = Dataset()
    item.add_new("LUTDescriptor", "US", [len(table), 0, 16])
    item.add_new("LUTData", "OW", table.astype("<u2").tobytes())
    return [item]


@pytest.mark.parametrize("syntax", SYNTAXES, ids=lambda syntax: syntax.keyword)
def test_read_frame_decodes_every_syntax(syntax):
    decoded = read_file(encode_sample(syntax)).read_frame(0)
    tolerance = 40 if syntax == uid.JPEGExtended12Bit else 0
    assert abs(decoded.astype(int) - load_pixels()).max() <= tolerance


@pytest.mark.parametrize("syntax", ENCODERS, ids=lambda syntax: syntax.keyword)
def test_read_frame_decodes_every_size_modulo_eight(syntax):
    for extra in range(8):
        shape = (96 + extra, 103 - extra)
        assert (
            read_file(encode_sample(syntax, load_pixels()[: shape[0], : shape[1]]))
            .read_frame(0)
            .shape
            == shape
        )


@pytest.mark.parametrize("syntax", [uid.JPEG2000Lossless, uid.HTJ2KLossless])
def test_read_frame_aligns_reduced_jpeg_2000(syntax):
    for extra in range(8):
        rows, columns = np.mgrid[: 400 + extra, : 400 + 3 * extra]
        stored = read_file(encode_sample(syntax, (4 * rows + 4 * columns).astype(np.uint16)))
        assert len(stored.read_frame(0, 2)) < 210
        crop = Crop.create_upright(np.array([150.0, 250]), 9, (8, 8))
        whole, reduced = (
            GreyImage.decode_frame(stored, 0, enough).sample_crop(crop) for enough in (None, 90)
        )
        # Half a pixel would move the greys by 4.
        assert reduced == pytest.approx(whole, abs=1.5)


def test_analyse_matches_baseline_on_reduced_jpeg_2000(engine):
    large = cv2.resize(load_pixels(), None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC).clip(0, 4095)
    baseline, compressed = (
        engine.analyse("pelvis-xray", encode_sample(syntax, large))
        for syntax in (uid.ExplicitVRLittleEndian, uid.JPEG2000Lossless)
    )
    assert get_angles(compressed) == pytest.approx(get_angles(baseline), abs=0.3)


def test_read_frame_does_not_copy_uncompressed_pixels():
    body = bytearray(to_bytes(create_dataset()))
    assert np.shares_memory(read_file(body).read_frame(0), np.frombuffer(body, np.uint8))


INTENSITY_ENCODINGS = {
    "monochrome1": lambda p: create_dataset(4095 - p, PhotometricInterpretation="MONOCHROME1"),
    "monochrome1 and inverse": lambda p: create_dataset(
        4095 - p, PhotometricInterpretation="MONOCHROME1", PresentationLUTShape="INVERSE"
    ),
    "monochrome2 and inverse": lambda p: create_dataset(p, PresentationLUTShape="INVERSE"),
    "rescale": lambda p: create_dataset(p, RescaleSlope=2.5, RescaleIntercept=-1024),
    "negative slope": lambda p: create_dataset(4095 - p, RescaleSlope=-1, RescaleIntercept=4095),
    "modality lut": lambda p: create_dataset(
        p ^ 0xAAA, ModalityLUTSequence=create_lut(np.arange(4096) ^ 0xAAA)
    ),
    "windows that clip": lambda p: create_dataset(
        p, WindowCenter=[200, 3000], WindowWidth=[100, 50]
    ),
    "sigmoid": lambda p: create_dataset(
        p, WindowCenter=500, WindowWidth=300, VOILUTFunction="SIGMOID"
    ),
    "voi lut": lambda p: create_dataset(p, VOILUTSequence=create_lut(np.arange(4096).clip(0, 900))),
    "signed": lambda p: create_dataset(p.astype(np.int16) - 2048, PixelRepresentation=1),
    "signed, not extended": lambda p: create_dataset((p - 2048) & 0xFFF, PixelRepresentation=1),
    "stray bits": lambda p: create_dataset(p | (p[::-1] << 12)),
    "high bit 15": lambda p: create_dataset(p << 4, HighBit=15),
    "32 bits": lambda p: create_dataset(
        p.astype(np.uint32) * 999, BitsAllocated=32, BitsStored=32, HighBit=31
    ),
}


@pytest.mark.parametrize("variant", INTENSITY_ENCODINGS)
def test_analyse_matches_baseline_on_intensity_encodings(engine, variant):
    films = create_dataset(), INTENSITY_ENCODINGS[variant](load_pixels())
    baseline, result = (engine.analyse("pelvis-xray", one) for one in films)
    assert get_angles(result) == pytest.approx(get_angles(baseline), abs=0.11)
    assert "inverted_greys" not in [warning.code for warning in result.warnings]


SPACING, IMAGER, FACTOR = (
    "PixelSpacing",
    "ImagerPixelSpacing",
    "EstimatedRadiographicMagnificationFactor",
)
CALIBRATION_TYPE = "PixelSpacingCalibrationType"


@pytest.mark.parametrize(
    ("tags", "spacing", "calibration"),
    [
        (
            {SPACING: [0.25, 0.25], CALIBRATION_TYPE: "FIDUCIAL", IMAGER: [0.5, 0.5], FACTOR: 1.5},
            (0.25, 0.25),
            "calibrated",
        ),
        (
            {SPACING: [0.2, 0.2], CALIBRATION_TYPE: "GEOMETRY", FACTOR: 1.5},
            (0.2, 0.2),
            "magnification-corrected",
        ),
        (
            {SPACING: [0.2, 0.2], IMAGER: [0.3, 0.3], FACTOR: 1.5},
            (0.2, 0.2),
            "magnification-corrected",
        ),
        (
            {SPACING: [0.2, 0.2], "NominalScannedPixelSpacing": [0.3, 0.3]},
            (0.2, 0.2),
            "magnification-corrected",
        ),
        (
            {SPACING: [0.3, 0.3], IMAGER: [0.3, 0.3], FACTOR: 1.5},
            (0.2, 0.2),
            "magnification-corrected",
        ),
        ({IMAGER: [0.3, 0.2]}, (0.3, 0.2), "detector"),
        ({SPACING: [0, 0], IMAGER: [0.3, 0.3], FACTOR: 0}, (0.3, 0.3), "detector"),
        ({SPACING: [0.2, 0.2]}, (0.2, 0.2), "unverified"),
        ({SPACING: [0.3528] * 2, IMAGER: [0.5] * 2}, (0.5, 0.5), "detector"),
        (
            {SPACING: [0.353] * 2, CALIBRATION_TYPE: "GEOMETRY", IMAGER: [0.5] * 2},
            (0.5, 0.5),
            "detector",
        ),
        (
            {SPACING: [0.264583] * 2, IMAGER: [0.15] * 2, FACTOR: 1.5},
            (0.1, 0.1),
            "magnification-corrected",
        ),
        ({SPACING: [0.16933] * 2, IMAGER: [0.2] * 2}, (0.2, 0.2), "detector"),
        ({SPACING: [1, 1], IMAGER: [0.2] * 2}, (0.2, 0.2), "detector"),
        ({SPACING: [0.3528] * 2}, None, "none"),
        ({SPACING: [0.16933] * 2}, (0.16933, 0.16933), "unverified"),
        ({SPACING: [0.4] * 2, IMAGER: [0.2] * 2}, None, "none"),
        ({SPACING: [0.1] * 2, IMAGER: [0.2] * 2}, None, "none"),
        ({SPACING: [0, 0]}, None, "none"),
        ({}, None, "none"),
    ],
)
def test_read_scale_selects_calibration(tags, spacing, calibration):
    scale = read_file(create_dataset(**{SPACING: None, CALIBRATION_TYPE: None} | tags)).scale
    assert (scale.spacing_mm, scale.calibration) == (pytest.approx(spacing), calibration)


def test_read_scale_prefers_unambiguous_caller_spacing():
    assert read_file(create_dataset(), pixel_spacing_mm="0.1,0.2").scale[:3] == (
        (0.1, 0.2),
        "caller",
        0.5,
    )
    assert get_refusal(create_dataset(PixelSpacing=[0.4, 0.3]), pixel_spacing_mm=0.3) == (
        400,
        "ambiguous_spacing",
    )


def test_read_scale_ignores_decimal_comma_spacing():
    assert (
        read_file(to_bytes(create_dataset()).replace(b"0.5\\0.5", b"0,5\\0,5")).scale.calibration
        == "none"
    )


def test_read_scale_applies_pixel_aspect_unless_spacing_contradicts_it():
    scale = read_file(create_dataset(PixelSpacing=None), pixel_aspect=1.2).scale
    assert (scale.aspect, scale.shape_stated, scale.spacing_mm) == (1.2, True, None)
    assert read_file(create_dataset(), pixel_aspect=1).scale.spacing_mm == (0.5, 0.5)
    assert get_refusal(create_dataset(), pixel_aspect=1.2) == (400, "ambiguous_spacing")


@pytest.mark.parametrize("margin", [0, 90])
@pytest.mark.parametrize("factor", [0.8, 1, 1.25, 2])
def test_read_scale_withholds_region_of_resized_ultrasound(margin, factor):
    tissue = load_pixels(ULTRASOUND)
    screen = np.pad(tissue, ((margin, margin), (margin, 2 * margin)))
    for row in range(20, len(screen), 30) if margin else ():
        cv2.putText(screen, "Gain 54 dB", (screen.shape[1] - 2 * margin, row), 0, 0.7, 255, 2)
    resized = cv2.resize(screen, None, fx=factor, fy=factor)
    dataset = create_dataset(resized, ULTRASOUND, PixelSpacing=[0.1, 0.1])
    [region] = dataset.SequenceOfUltrasoundRegions
    for corner in ("MinX0", "MinY0", "MaxX1", "MaxY1"):
        region[f"RegionLocation{corner}"].value += margin
    scale = read_file(dataset).scale.select_region([(200, 200)])
    expected = pytest.approx([10 * region.PhysicalDeltaX] * 2) if factor == 1 else None
    assert scale.spacing_mm == expected


@pytest.mark.parametrize(
    ("stated", "option", "sex"),
    [("F", None, "female"), ("M", None, "male"), ("O", None, None), ("M", "female", "female")],
)
def test_read_sex_prefers_option(stated, option, sex):
    assert read_file(create_dataset(PatientSex=stated), sex=option).sex == sex


@pytest.mark.parametrize("mode", ["L", "RGBA"])
@pytest.mark.parametrize("is_lossless", [True, False])
@pytest.mark.parametrize("orientation", [None, 2])
def test_read_frame_decodes_webp(mode, is_lossless, orientation):
    pixels, exif, buffer = (
        (load_pixels()[200:331, 100:301] >> 4).astype(np.uint8),
        Image.Exif(),
        BytesIO(),
    )
    exif.update({0x0112: orientation} if orientation else {})
    options = {"exif": exif} if orientation else {}
    Image.fromarray(pixels).convert(mode).save(buffer, "webp", lossless=is_lossless, **options)
    image_file = read_file(buffer.getvalue())
    error = abs(image_file.read_frame(0) - pixels.astype(int)).mean()
    assert error == 0 if is_lossless else error < 3
    assert image_file.mirrored == bool(orientation)
    for length in (14, 25, buffer.tell() // 2):
        assert get_refusal(buffer.getvalue()[:length])[0] == 400


def test_read_age_selects_source():
    dated = create_dataset(PatientBirthDate="20200101", StudyDate="20200301", PatientAge="002M")
    assert read_file(dated).age.model_dump() == {"days": (60, 60), "source": "birth_date"}
    assert read_file(dated, age_days=7).age.source == "caller"
    assert read_file(create_dataset(PatientAge="002W")).age.days == (14, 20)
    assert read_file(create_dataset()).age is None


def test_read_header_accepts_missing_preamble_and_meta():
    for syntax in (uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian):
        data = encode_sample(syntax)
        for start in (132, 144 + struct.unpack_from("<I", data, 140)[0]):
            assert (read_file(data[start:]).read_frame(0) == load_pixels()).all()


def test_read_frame_selects_frame_by_index():
    frames = np.stack([load_pixels(), load_pixels() // 2])
    streams = map(imagecodecs.jpegls_encode, frames)
    for source in (
        create_dataset(frames, NumberOfFrames=2),
        encapsulate_streams(create_dataset(NumberOfFrames=2), uid.JPEGLSLossless, *streams),
    ):
        assert (read_file(source).read_frame(1) == frames[1]).all()
        assert get_refusal(source, frame=2) == (400, "no_such_frame")


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P"])
def test_read_frame_decodes_every_png_mode(mode):
    grey, stored = (load_pixels() >> 4).astype(np.uint8), BytesIO()
    Image.fromarray(grey).convert(mode).save(stored, "png")
    assert (read_file(stored.getvalue()).read_frame(0) == grey).all()


def test_analyse_keeps_sides_of_exif_mirrored_jpeg(engine):
    image, exif, stored = (
        Image.fromarray((load_pixels()[:, ::-1] >> 4).astype(np.uint8)),
        Image.Exif(),
        BytesIO(),
    )
    exif[0x0112] = 2
    image.save(stored, "jpeg", quality=98, exif=exif)
    expected = get_angles(engine.analyse("pelvis-xray", create_dataset()))
    assert get_angles(engine.analyse("pelvis-xray", stored.getvalue())) == pytest.approx(
        expected, abs=1
    )


@pytest.mark.parametrize("syntax", ENCODERS, ids=lambda syntax: syntax.keyword)
def test_read_frame_refuses_truncated_stream_but_not_padding(syntax):
    stream = bytes(ENCODERS[syntax](load_pixels()))
    assert (
        get_refusal(encapsulate_streams(create_dataset(), syntax, stream[: len(stream) * 9 // 10]))[
            0
        ]
        == 400
    )
    assert (
        read_file(encapsulate_streams(create_dataset(), syntax, stream + bytes(6)))
        .read_frame(0)
        .shape
        == load_pixels().shape
    )


def test_read_image_file_names_cause_of_refusal():
    whole = to_bytes(create_dataset())
    jpeg = cv2.imencode(".jpg", (load_pixels() >> 4).astype(np.uint8))[1].tobytes()
    assert get_refusal(b"") == (400, "empty")
    assert get_refusal(b"Dear colleague, " * 20) == (400, "not_an_image")
    for cut in (whole[:-1000], whole[:500], jpeg[:-500]):
        assert get_refusal(cut) == (400, "truncated")
    assert get_refusal(create_dataset(Columns=create_dataset().Columns - 5)) == (
        400,
        "size_mismatch",
    )
    assert get_refusal(create_dataset(PixelData=None, SOPClassUID=uid.ComprehensiveSRStorage)) == (
        415,
        "no_pixels",
    )
    assert get_refusal(encapsulate_streams(create_dataset(), uid.MPEG4HP41, b"video!")) == (
        415,
        "unsupported_transfer_syntax",
    )


@pytest.mark.parametrize("syntax", ENCODERS, ids=lambda syntax: syntax.keyword)
def test_read_frame_refuses_stream_of_other_size(syntax):
    stream = ENCODERS[syntax](load_pixels())
    assert get_refusal(
        encapsulate_streams(create_dataset(Rows=100, Columns=100), syntax, stream)
    ) == (
        400,
        "size_mismatch",
    )


def test_read_image_file_applies_limits():
    assert get_refusal(mutations.encode_huge_header()) == (413, "too_many_pixels")
    assert get_refusal(mutations.encode_deflate_bomb()) == (413, "inflates_too_far")
    assert get_refusal(create_dataset(NumberOfFrames=1001)) == (413, "too_many_frames")
    assert get_refusal(mutations.encode_nested_sequences(17)) == (413, "too_deeply_nested")
    assert get_refusal(mutations.encode_nested_sequences(5000)) == (413, "too_deeply_nested")
    assert get_refusal(mutations.encode_nested_sequences(16)) == (400, "truncated")
    assert get_refusal(mutations.encode_many_elements()) == (413, "too_many_elements")
    assert get_refusal(bytes(2 << 20), limits=Limits(max_body_mb=1)) == (413, "body_too_large")


PUBLIC_FILES = sorted(PUBLIC_DATA.glob("dicom/*.dcm"))


@needs_public_data
@pytest.mark.parametrize("path", PUBLIC_FILES, ids=lambda path: path.stem)
def test_auto_reads_and_refuses_public_files(client, path):
    response = client.post("/v1/auto", content=path.read_bytes())
    assert response.status_code == (415 if path.stem == "test-SR" else 422), response.text


@needs_public_data
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "path", [p for p in PUBLIC_FILES if p.stem != "test-SR"], ids=lambda path: path.stem
)
def test_read_frame_matches_pydicom_on_public_files(path):
    actual = read_file(path.read_bytes()).read_frame(0)
    # pydicom has no decoder of its own for these, but the same image is here in another encoding.
    twin = path.with_stem("RG2_J2KR") if path.stem.startswith(("RG2_JPL", "RG2_RLE")) else path
    dataset = pydicom.dcmread(twin, force=True)
    assert actual.shape == (dataset.Rows, dataset.Columns)
    try:
        expected = pydicom.pixels.pixel_array(dataset, index=0)
    except RuntimeError:
        pytest.skip("pydicom has no decoder for this file")
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        expected = apply_color_lut(expected, dataset)
    if "ModalityLUTSequence" in dataset:
        expected = apply_modality_lut(expected, dataset)
    is_exact = expected.ndim == 2 and not path.stem.startswith("RG2_JPLY")
    expected = expected @ [0.299, 0.587, 0.114] if expected.ndim == 3 else expected
    error = abs(actual - expected.astype(float)) / np.ptp(expected.astype(float))
    assert error.max() == 0 if is_exact else error.mean() < 0.005


@needs_public_data
def test_read_scale_matches_public_rulers():
    for name, millimetres in (("calibrated", 50), ("imager_only", 66.7)):
        scale = read_file((PUBLIC_DATA / f"dicom/DX_spacing_{name}.dcm").read_bytes()).scale
        assert 200 * scale.spacing_mm[1] == pytest.approx(millimetres, abs=0.1)
