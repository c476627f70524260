"""Files as scanners and converters really write them, each against the image that it holds."""

import struct
import zlib
from io import BytesIO

import cv2
import imagecodecs
import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from pydicom import Dataset, encaps, uid

from orthoserve import Refusal
from orthoserve.dicom.image_file import read_image_file
from orthoserve.options import Limits, Options
from sample_images import (
    CHILD,
    ENCODERS,
    INFANT,
    ULTRASOUND,
    create_dataset,
    encapsulate_streams,
    encode_sample,
    get_angles,
    load_pixels,
    to_bytes,
)
from sample_images import PELVIS as PELVIS_PATH

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PELVIS, SCREEN = load_pixels(), load_pixels(ULTRASOUND)
BYTES = (PELVIS >> 4).astype(np.uint8)
NO_SPACING = {"PixelSpacing": None, "PixelSpacingCalibrationType": None}
EIGHT_BITS = {"BitsAllocated": 8, "BitsStored": 8, "HighBit": 7}
LOSSLESS = {
    uid.JPEGLosslessSV1: lambda p: imagecodecs.jpeg8_encode(p, lossless=True, bitspersample=16),
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: lambda p: imagecodecs.jpeg2k_encode(p, codecformat="j2k"),
    uid.HTJ2KLossless: ENCODERS[uid.HTJ2KLossless],
}
"""Each declares all 16 bits."""


def read_file(source, **options):
    data = to_bytes(source) if isinstance(source, Dataset) else source
    return read_image_file(data, Options(**options), Limits())


def read_pixels(source, halvings=0):
    return read_file(source).read_frame(0, halvings)


def get_refusal(source):
    with pytest.raises(Refusal) as caught:
        read_pixels(source)
    return caught.value.status, caught.value.code


def create_sequence(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return [dataset]


def draw_overlay_mask(thickness=3):
    letters = np.zeros(PELVIS.shape, np.uint8)
    for row in range(60, len(letters), 90):
        cv2.putText(letters, "R  AP STANDING", (20, row), 0, 1.8, 255, thickness)
    return (letters > 127).astype(np.uint16)


def encode_lossless(syntax, pixels, **tags):
    if syntax not in LOSSLESS:
        return to_bytes(create_dataset(pixels, **tags))
    return encapsulate_streams(create_dataset(**tags), syntax, LOSSLESS[syntax](pixels))


def encode_raster(pixels, file_format, **options):
    stored = BytesIO()
    Image.fromarray(pixels).save(stored, file_format, **options)
    return stored.getvalue()


def create_colour_dataset(samples, photometric, **tags):
    tags = {"SamplesPerPixel": 3, "PlanarConfiguration": 0, "PixelData": samples.tobytes()} | tags
    return create_dataset(path=ULTRASOUND, PhotometricInterpretation=photometric, **tags)


each_lossless = pytest.mark.parametrize(
    "syntax", [*LOSSLESS, uid.ExplicitVRLittleEndian], ids=lambda syntax: syntax.keyword
)


@each_lossless
@pytest.mark.parametrize("bit", [12, 15])
def test_read_frame_drops_overlay_bits_from_reduced_frame(syntax, bit):
    assert (
        read_pixels(encode_lossless(syntax, PELVIS | draw_overlay_mask() << bit), halvings=2)
        == PELVIS
    ).all()


@each_lossless
@pytest.mark.parametrize("extra", [1, 2, 4])
def test_read_frame_keeps_bits_above_bits_stored(syntax, extra):
    assert (
        read_pixels(encode_lossless(syntax, PELVIS << extra), halvings=2) == PELVIS << extra
    ).all()


def test_read_frame_separates_deeper_image_from_overlay():
    deeper = PELVIS << 2
    assert (
        read_pixels(encode_lossless(uid.JPEGLSLossless, deeper | draw_overlay_mask() << 15))
        == deeper
    ).all()
    signed = deeper.astype(np.int16) - 8192
    assert (
        read_pixels(encode_lossless(uid.JPEG2000Lossless, signed, PixelRepresentation=1)) == signed
    ).all()


def test_read_frame_refuses_ambiguous_depth():
    noise = np.random.default_rng(0).integers(0, 1 << 13, PELVIS.shape, np.uint16)
    assert get_refusal(encode_lossless(uid.JPEGLSLossless, noise)) == (400, "ambiguous_depth")


@pytest.mark.parametrize("syntax", [uid.JPEGExtended12Bit, uid.JPEG2000])
def test_read_frame_clips_lossy_overshoot(syntax):
    burnt_out = np.maximum(np.minimum(PELVIS // 3, 1023), 1023 * draw_overlay_mask())
    if syntax == uid.JPEG2000:
        stream = imagecodecs.jpeg2k_encode(burnt_out, 60, codecformat="j2k", bitspersample=12)
    else:
        stream = imagecodecs.jpeg8_encode(burnt_out, level=60, bitspersample=12)
    whole = read_pixels(encapsulate_streams(create_dataset(), syntax, stream))
    assert whole.max() > 1023
    clipped = read_pixels(
        encapsulate_streams(create_dataset(BitsStored=10, HighBit=9), syntax, stream)
    )
    assert (clipped == np.minimum(whole, 1023)).all()


TALL = [0.6, 0.5]


@pytest.mark.parametrize(
    "tags",
    [
        {"NominalScannedPixelSpacing": TALL},
        {"ImagePlanePixelSpacing": TALL},
        {"PixelAspectRatio": [6, 5]},
        {"PixelAspectRatio": [6, 5], "PixelSpacing": [1, 1]},
        {
            "SharedFunctionalGroupsSequence": create_sequence(
                PixelMeasuresSequence=create_sequence(PixelSpacing=TALL)
            )
        },
        {
            "PerFrameFunctionalGroupsSequence": create_sequence(
                FramePixelDataPropertiesSequence=create_sequence(ImagerPixelSpacing=TALL)
            )
        },
    ],
    ids=" ".join,
)
def test_read_scale_reads_every_shape_attribute(tags):
    scale = read_file(create_dataset(**NO_SPACING | tags)).scale
    assert (scale.aspect, scale.shape_stated) == (pytest.approx(1.2), True)


def test_read_scale_reads_shape_with_decimal_commas():
    scale = read_file(to_bytes(create_dataset()).replace(b"0.5\\0.5", b"0,6\\0,5")).scale
    assert (scale.aspect, scale.spacing_mm) == (pytest.approx(1.2), None)


def create_exif(**tags):
    block = Image.Exif()
    block.update({getattr(Image.ExifTags.Base, name): value for name, value in tags.items()})
    return block


def append_png_chunk(png, name, contents):
    """Placed last, after the pixels."""
    chunk = struct.pack(">I", len(contents)) + name + contents
    return png[:-12] + chunk + struct.pack(">I", zlib.crc32(name + contents)) + png[-12:]


@pytest.mark.parametrize("file_format", ["png", "jpeg"])
def test_read_scale_uses_non_square_density(file_format):
    for stated in ({"dpi": (180, 150)}, {"exif": create_exif(XResolution=180, YResolution=150)}):
        scale = read_file(encode_raster(BYTES, file_format, **stated)).scale
        assert (scale.aspect, scale.shape_stated) == (pytest.approx(1.2, abs=1e-3), True)
        assert scale.spacing_mm is None
    for default in ({}, {"dpi": (72, 72)}, {"dpi": (300, 300)}, {"exif": b"Exif\0\0damaged"}):
        scale = read_file(encode_raster(BYTES, file_format, **default)).scale
        assert (scale.aspect, scale.shape_stated) == (1, False)
    assert read_file(encode_raster(BYTES, file_format), pixel_spacing_mm=0.2).scale.shape_stated
    assert not read_file(create_dataset(**NO_SPACING)).scale.shape_stated


def test_read_scale_uses_png_physical_scale():
    png = append_png_chunk(encode_raster(BYTES, "png"), b"sCAL", b"\x010.0005\x000.0006")
    assert read_file(png).scale.aspect == pytest.approx(1.2)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_raster_file_reads_mirroring_orientation(orientation):
    block, text = create_exif(Orientation=orientation), PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", f'<rdf:Description tiff:Orientation="{orientation}"/>')
    small = BYTES[:64, :64]
    files = [
        encode_raster(small, "jpeg", exif=block),
        encode_raster(small, "png", exif=block),
        encode_raster(small, "png", pnginfo=text),
        append_png_chunk(encode_raster(small, "png"), b"eXIf", block.tobytes()[6:]),
    ]
    assert {read_file(file).mirrored for file in files} == {orientation in (2, 4, 5, 7)}


BEAM = np.round(16383 * 150.0 ** (-(PELVIS / PELVIS.max()))).astype(np.uint16)
LINEAR = {"PixelIntensityRelationship": "LIN", "BitsStored": 14, "HighBit": 13}
SIGN, INTENT = "PixelIntensityRelationshipSign", "PresentationIntentType"


@pytest.mark.parametrize(
    ("pixels", "tags"),
    [
        (BEAM, {"PhotometricInterpretation": "MONOCHROME1"}),
        (BEAM, {"SOPClassUID": uid.DigitalXRayImageStorageForProcessing}),
        (BEAM, {INTENT: "FOR PROCESSING"}),
        (BEAM, {SIGN: 1}),
        (16383 - BEAM, {SIGN: -1}),
    ],
)
def test_read_frame_converts_linear_intensities(pixels, tags):
    for source in (
        create_dataset(pixels, **LINEAR | tags),
        encode_lossless(uid.HTJ2KLossless, pixels, **LINEAR | tags),
    ):
        correlation = np.corrcoef(read_pixels(source, halvings=1).ravel(), PELVIS.ravel())[0, 1]
        assert correlation * (1 if tags.get(SIGN) == -1 else -1) > 0.9999


def test_analyse_matches_baseline_on_linear_image(engine):
    raw = create_dataset(BEAM, PhotometricInterpretation="MONOCHROME1", **LINEAR)
    baseline, linear = (
        get_angles(engine.analyse("pelvis-xray", source)) for source in (create_dataset(), raw)
    )
    assert linear == pytest.approx(baseline, abs=1)


@pytest.mark.parametrize(
    "tags",
    [{INTENT: "FOR PRESENTATION"}, {"SOPClassUID": uid.DigitalXRayImageStorageForPresentation}],
)
def test_read_frame_never_converts_for_presentation(tags):
    assert (read_pixels(create_dataset(BEAM, **LINEAR | tags | {SIGN: 1})) == BEAM).all()


@pytest.mark.parametrize("path", [CHILD, INFANT, PELVIS_PATH], ids=lambda path: path.stem)
@pytest.mark.parametrize("percentiles", [(0, 100), (1, 99), (2, 93), (20, 80)], ids=str)
def test_read_frame_does_not_convert_windowed_image_tagged_linear(path, percentiles):
    pixels = load_pixels(path)
    low, high = np.percentile(pixels, percentiles)
    windowed = (4095 * np.clip((pixels - low) / (high - low), 0, 1)).astype(np.uint16)
    for sign in (1, -1, None):
        dataset = create_dataset(windowed, path, PixelIntensityRelationship="LIN", **{SIGN: sign})
        assert (read_pixels(dataset) == windowed).all()


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian])
@pytest.mark.parametrize("descriptor", [None, [0, 0, 16]])
def test_read_frame_ignores_modality_lut_with_empty_data(syntax, descriptor):
    [table] = create_sequence(ModalityLUTType="US")
    table.add_new("LUTDescriptor", "US", descriptor)
    table.add_new("LUTData", "OW", None)
    assert (read_pixels(encode_sample(syntax, ModalityLUTSequence=[table])) == PELVIS).all()


@pytest.mark.parametrize(
    ("born", "stated", "days"),
    [
        ("00010101", "006W", (42, 48)),
        ("19000101", "006W", (42, 48)),
        ("20250301", "006W", (42, 48)),
        ("20300101", "006W", (42, 48)),
        ("20250115", "000D", (45, 45)),
        ("20250115", "002M", (45, 45)),
        ("20250115", "999Y", (45, 45)),
        ("19700101", "006W", None),
        ("20250115", "030Y", None),
        ("19000101", None, None),
        (None, "999Y", None),
    ],
)
def test_read_age_ignores_impossible_or_contradicted_age(born, stated, days):
    age = read_file(
        create_dataset(PatientBirthDate=born, StudyDate="20250301", PatientAge=stated)
    ).age
    assert (age and age.days) == days


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian])
@pytest.mark.parametrize(("vr", "first"), [("US", 65536 - 2048), ("SS", -2048)])
def test_apply_modality_lut_reads_signed_descriptor(syntax, vr, first):
    [table] = create_sequence()
    table.add_new("LUTDescriptor", vr, [4096, first, 14])
    order = "<" if syntax.is_little_endian else ">"
    table.add_new("LUTData", "OW", (3 * np.arange(4096)).astype(f"{order}u2").tobytes())
    signed = PELVIS.astype(np.int16) - 2048
    source = encode_sample(syntax, signed, PixelRepresentation=1, ModalityLUTSequence=[table])
    assert (read_pixels(source) == 3 * PELVIS).all()


@pytest.mark.parametrize(
    ("keyword", "value", "damaged"),
    [
        ("RescaleSlope", "1.2345", b"1,2345"),
        ("RescaleSlope", "1.2345", b"slope?"),
        ("RescaleIntercept", "1.2345", b"nan   "),
        ("NumberOfFrames", "123456", b"one   "),
        ("NumberOfFrames", "123456", b"1.0\\1 "),
        ("PatientAge", "045Y", b"\xff\xfe\0\0"),
        ("PatientOrientation", "QQQQ", b"\\\\\\\\"),
        ("SpecificCharacterSet", "ISO_IR 100", b"LATIN-ONE "),
    ],
)
def test_read_image_file_ignores_malformed_attribute(keyword, value, damaged):
    data = to_bytes(create_dataset(**{keyword: value})).replace(value.encode(), damaged, 1)
    assert (read_pixels(data) == PELVIS).all() and not read_file(data).inverted


def test_is_inverted_reads_decimal_comma_slope():
    assert read_file(
        to_bytes(create_dataset(RescaleSlope="-1.250")).replace(b"-1.250", b"-1,250")
    ).inverted


@pytest.mark.parametrize(
    "tags",
    [
        {"BitsStored": 17},
        {"BitsStored": None, "HighBit": None, "PixelRepresentation": None},
        {"PhotometricInterpretation": None, "SamplesPerPixel": None},
        {"ModalityLUTSequence": []},
        {"ModalityLUTSequence": create_sequence()},
    ],
    ids=" ".join,
)
def test_read_frame_tolerates_incomplete_description(tags):
    assert (read_pixels(create_dataset(**tags)) == PELVIS).all()


def test_read_header_refuses_only_damaged_pixel_sequence():
    def encode_damaged(keyword):
        data = to_bytes(create_dataset(**{keyword: create_sequence(CodeMeaning="ABCDEFGH")}))
        start = data.rindex(b"\xfe\xff\x00\xe0", 0, data.index(b"ABCDEFGH"))
        return (
            data[: start + 4]
            + b"\x10\0\0\0\x08\0\x40\x11SQ\0\0\xff\xff\xff\xff\0\0\0\0"
            + data[start + 24 :]
        )

    assert (read_pixels(encode_damaged("ProcedureCodeSequence")) == PELVIS).all()
    assert get_refusal(encode_damaged("ModalityLUTSequence")) == (400, "damaged_file")


def test_read_frame_clips_distant_padding():
    padded = np.pad(PELVIS, 40, constant_values=65535)
    dataset = create_dataset(padded, BitsStored=16, HighBit=15)
    dataset.add_new("PixelPaddingValue", "US", 65535)
    actual = read_pixels(dataset)
    assert actual.max() <= PELVIS.max() and np.mean(actual[40:-40, 40:-40] == PELVIS) > 0.999


@pytest.mark.parametrize("extra", [2, 1180, 4 * 602, 65536, PELVIS.nbytes])
@pytest.mark.parametrize("filler", [b"\0\0", b"\xff\xff"])
def test_read_frame_ignores_trailing_padding(extra, filler):
    assert (
        read_pixels(create_dataset(PixelData=PELVIS.tobytes() + filler * (extra // 2))) == PELVIS
    ).all()


@pytest.mark.parametrize(
    "tags",
    [
        {"Columns": PELVIS.shape[1] - 1},
        {"Columns": PELVIS.shape[1] - 40},
        {"Columns": PELVIS.shape[1] - 9, "PixelData": PELVIS.tobytes() + bytes(5000)},
        {"PixelData": PELVIS.tobytes() * 2},
        EIGHT_BITS,
    ],
    ids=" ".join,
)
def test_read_frame_refuses_understated_size(tags):
    assert get_refusal(create_dataset(**tags)) == (400, "size_mismatch")


GREY_YBR = np.dstack([SCREEN, np.full((*SCREEN.shape, 2), 128, np.uint8)])
GREY_RGB = np.dstack([SCREEN] * 3)


@pytest.mark.parametrize("photometric", ["RGB", "YBR_FULL", "YBR_FULL_422", "YBR_RCT"])
@pytest.mark.parametrize("samples", [GREY_YBR, GREY_RGB], ids=["ybr", "rgb"])
def test_read_frame_detects_stale_colour_space(photometric, samples):
    actual = read_file(create_colour_dataset(samples, photometric))
    assert (actual.read_frame(0) == SCREEN).all() and (actual.read_colour(0) == GREY_RGB).all()


def test_read_colour_returns_rgb_for_every_encoding():
    rgb = GREY_RGB.copy()
    rgb[96:160, 96:160] = (200, 30, 40)
    jpeg = encode_raster(rgb, "jpeg", quality=95)
    for source in (
        create_colour_dataset(np.moveaxis(rgb, 2, 0), "RGB", PlanarConfiguration=1),
        encapsulate_streams(create_colour_dataset(rgb, "YBR_FULL_422"), uid.JPEGBaseline8Bit, jpeg),
        encapsulate_streams(create_colour_dataset(rgb, "RGB"), uid.JPEGBaseline8Bit, jpeg),
        imagecodecs.png_encode(rgb.astype(np.uint16) * 257),
        jpeg,
    ):
        actual = read_file(source)
        assert actual.read_colour(0)[128, 128] == pytest.approx((200, 30, 40), abs=3)
        grey = actual.read_frame(0)
        assert grey[128, 128] / np.iinfo(grey.dtype).max == pytest.approx(82 / 255, abs=0.01)
    assert read_file(create_dataset()).read_colour(0) is None


@pytest.mark.parametrize("planar", [0, 1])
def test_read_frame_reads_32_bit_rgb(planar):
    wide = GREY_RGB.astype(np.uint32) << 24
    tags = {"BitsAllocated": 32, "BitsStored": 32, "HighBit": 31, "PlanarConfiguration": planar}
    actual = read_pixels(
        create_colour_dataset(np.moveaxis(wide, 2, 0) if planar else wide, "RGB", **tags)
    )
    assert np.allclose(actual / 2**24, SCREEN, atol=0.01)


@pytest.mark.parametrize("vr", ["OB", "OW"])
def test_read_frame_reads_8_bit_big_endian(vr):
    dataset = create_dataset(BYTES, **EIGHT_BITS)
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRBigEndian
    words = BYTES.ravel().view(np.uint16)
    dataset.add_new("PixelData", vr, (words.byteswap() if vr == "OW" else words).tobytes())
    assert (read_pixels(dataset) == BYTES).all()


def test_read_frame_reads_nonstandard_jpeg():
    baseline = encode_raster(BYTES, "jpeg", quality=95)
    progressive = encode_raster(BYTES, "jpeg", quality=95, progressive=True)
    tables = baseline.index(b"\xff\xdb")
    header = create_dataset(BYTES, **EIGHT_BITS)
    for source in (
        baseline + b"\xff\xda maker's notes",
        baseline + baseline[:2000],
        baseline[:tables] + b"\0\0\xff" + baseline[tables:],
        encapsulate_streams(header, uid.JPEGBaseline8Bit, progressive),
        encapsulate_streams(header, uid.JPEG2000, baseline),
        *(encapsulate_streams(header, f"1.2.840.10008.1.2.4.{n}", progressive) for n in (53, 55)),
    ):
        assert (read_pixels(source) == read_pixels(baseline)).all()


def test_read_frame_joins_fragments_without_offset_table():
    frames = [PELVIS, PELVIS // 2, PELVIS // 3]
    streams = [bytes(imagecodecs.jpegls_encode(frame)) for frame in frames]
    dataset = create_dataset(NumberOfFrames=3)
    dataset.file_meta.TransferSyntaxUID = uid.JPEGLSLossless
    dataset.add_new("PixelData", "OB", encaps.encapsulate(streams, 4, has_bot=False))
    actual = read_file(dataset)
    assert all((actual.read_frame(index) == frame).all() for index, frame in enumerate(frames))
    dataset.NumberOfFrames = 4
    assert get_refusal(dataset) == (400, "truncated")


def test_read_frame_reads_encapsulated_uncompressed():
    assert (
        read_pixels(
            encapsulate_streams(create_dataset(), "1.2.840.10008.1.2.1.98", PELVIS.tobytes())
        )
        == PELVIS
    ).all()
