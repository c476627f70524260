import cv2
import numpy as np
import pytest

from orthoserve.analyses.perthes.appearance import extract_features
from orthoserve.analyses.perthes.scheme import HEAD_AND_NECK
from orthoserve.engine import measure_marks
from orthoserve.result import SIDES, Contour, Flag, Keypoint, Marks
from sample_images import CHILD, create_dataset, load_pixels, load_truth

ROUTE = "perthes"
NORMAL, BORDERLINE, FLAT = 23, 20.3, 14


def build_corrected_hips(heights, flags):
    """A reader's half-elliptical epiphyses, 40 wide. The right hip is the first."""
    marks = Marks(keypoints=[])
    for side, sign, height, hip_flags in zip(SIDES, (-1, 1), heights, flags, strict=False):
        dome = [complex(-20 * np.cos(a), -height * np.sin(a)) for a in np.linspace(0, np.pi, 21)]
        contour = [*np.linspace(80j, -20, 15), *dome, *np.linspace(20, 30 + 80j, 22)]
        points = [(sign * (100 + z.real), z.imag) for z in contour]
        marks.contours.append(
            Contour(name="proximal_femur", side=side, points=points, source="reader")
        )
        for name, (x, y) in (("physis_medial", points[14]), ("physis_lateral", points[36])):
            marks.keypoints.append(Keypoint(name=name, side=side, x=x, y=y))
        marks.flags += [Flag(name=name, side=side) for name in hip_flags.split()]
    return marks


@pytest.mark.parametrize(
    ("height", "flags", "finding"),
    [
        (NORMAL, "score_low", "not_suspected"),
        (NORMAL, "score_high", "indeterminate"),
        (NORMAL, "score_low score_raised", "indeterminate"),
        (NORMAL, "epiphysis_hidden", None),
        (NORMAL, "score_high epiphysis_burnt_out", "suspected"),
        (NORMAL, "score_low epiphysis_burnt_out", "indeterminate"),
        (BORDERLINE, "score_low", "indeterminate"),
        (BORDERLINE, "score_high", "suspected"),
        (FLAT, "score_low not_suspected", "suspected"),
        (FLAT, "epiphysis_hidden", "suspected"),
        (FLAT, "epiphysis_too_young", None),
        (BORDERLINE, "score_low suspected", "suspected"),
        (NORMAL, "score_high suspected", "suspected"),
        (NORMAL, "score_low suspected", "indeterminate"),
    ],
)
def test_classify_hip_clears_only_when_score_and_shape_agree(height, flags, finding):
    actual = measure_marks(ROUTE, build_corrected_hips([height, NORMAL], [flags, "score_low"]))
    assert [actual.get("perthes", side).label for side in SIDES] == [finding, "not_suspected"]
    explained = [warning.side for warning in actual.warnings if warning.code == "epiphysis_shape"]
    assert explained == (["right"] if finding in ("suspected", "indeterminate") else [])


@pytest.mark.parametrize("heights", [[FLAT], [FLAT, FLAT]])
def test_classify_hip_suspects_a_flat_head_without_a_healthy_one(heights):
    actual = measure_marks(ROUTE, build_corrected_hips(heights, ["score_low"] * 2))
    assert actual.get("perthes", "right").label == "suspected"


def test_extract_features_is_invariant_to_tone_curves():
    contour = np.array(build_corrected_hips([NORMAL] * 2, [""] * 2).contours[1].points) + [-40, 40]
    mean = tuple(map(tuple, contour[HEAD_AND_NECK]))
    pixels = cv2.resize(np.random.default_rng(0).random((12, 10), np.float32), (160, 192))
    baseline, toned = (extract_features(image, contour, mean) for image in (pixels, pixels**3))
    assert toned == pytest.approx(baseline, abs=0.05)


def test_flag_findings_keeps_finding_after_a_small_correction(engine):
    first = engine.analyse(ROUTE, CHILD, overlay="none")
    end = next(k for k in first.keypoints if (k.name, k.side) == ("physis_lateral", "right"))
    end.y, end.source = end.y + 2, "reader"
    marks = Marks.model_validate(first.model_dump())
    assert measure_marks(ROUTE, marks).get("perthes", "right").label == "suspected"
    again = engine.report(ROUTE, CHILD, first.model_dump(), overlay="none")
    assert again.get("perthes", "right").label == "suspected"
    assert again.get("lateral_pillar_ratio", "right").corrected


def test_perthes_truncates_contour_at_the_image_edge(engine):
    physis = max(k.y for k in load_truth(CHILD).keypoints if k.name == "physis_medial")
    rows = round(physis) + 60
    result = engine.analyse(ROUTE, create_dataset(load_pixels(CHILD)[:rows], CHILD), overlay="none")
    assert [result.get("perthes", side).label for side in SIDES] == ["suspected", "not_suspected"]
    for contour in result.contours:
        assert len(contour.points) == 58 and contour.points[0] == contour.points[1]
        assert max(y for _, y in contour.points) < rows


@pytest.mark.parametrize(("side", "finding"), [("right", "suspected"), ("left", "not_suspected")])
def test_perthes_scores_a_close_view_of_one_hip(engine, side, finding):
    head = next(c for c in load_truth(CHILD).contours if c.side == side).points[14:37]
    x, y = np.mean(head, axis=0).astype(int)
    close = load_pixels(CHILD)[y - 80 : y + 110, x - 95 : x + 95]
    result = engine.analyse(ROUTE, create_dataset(close, CHILD), overlay="none")
    assert [(m.side, m.label) for m in result.scores if m.name == "perthes"] == [(side, finding)]


def test_perthes_never_clears_a_covered_head(engine):
    pixels = load_pixels(CHILD)
    top = next(c for c in load_truth(CHILD).contours if c.side == "left").points[25]
    cv2.circle(pixels, (round(top[0]), round(top[1])), 25, int(pixels.max()), -1)
    result = engine.analyse(ROUTE, create_dataset(pixels, CHILD), overlay="none")
    covered = result.get("perthes", "left")
    assert (covered.label, covered.reason) == (None, "proximal_femur_hidden")
    assert result.get("perthes", "right").label == "suspected"
