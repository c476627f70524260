import pytest

from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import Quantity, compute_label_probabilities
from orthoserve.annotation import Annotation
from orthoserve.result import IntervalCalibration, Keypoint, Marks

WIDTH = Quantity(
    "width",
    "Width",
    "mm",
    grade=lambda value: "wide" if value > 30 else "normal",
    abnormal=("wide",),
    tolerance=5.5,
    views=("ap",),
)


def create_points(x=20, error=1, source="model", floor=0, view=None):
    keypoints = [Keypoint(name="end", side=None, x=x, y=0, source=source)]
    annotation = Annotation(
        keypoints=keypoints,
        errors={("end", None): error},
        calibration={"width": IntervalCalibration(scale=3, floor=floor)},
    )
    return Points(Marks(keypoints=keypoints, view=view), annotation=annotation)


def measure_width(**arguments):
    points = create_points(**arguments)
    return points.measure(WIDTH, None, lambda: points.get_keypoint("end", None).real)


def test_measure_adds_the_floor_to_the_scaled_error_in_quadrature():
    assert measure_width().interval == (17, 23)
    assert measure_width(floor=4).interval == (15, 25)


def test_measure_withholds_past_the_tolerance_unless_a_reader_confirmed():
    withheld = measure_width(error=2)
    assert (withheld.value, withheld.reason) == (None, "width_uncertain")
    assert measure_width(error=2, source="confirmed").value == 20


def test_measure_withholds_in_another_view():
    assert measure_width(view="frog_leg").reason == "frog_leg_view"


# The half-width is 3, so the probabilities 0.25 and 0.75 lie 1.23 from the limit.
@pytest.mark.parametrize(
    ("x", "mark"), [(28.5, None), (29.1, "borderline"), (31, "borderline"), (31.6, "abnormal")]
)
def test_apply_grade_marks_by_probability(x, mark):
    assert measure_width(x=x).mark == mark


def test_compute_label_probabilities_combines_independent_values():
    at_limit = measure_width(x=30)
    probabilities = compute_label_probabilities(
        lambda first, second: "both" if min(first, second) > 30 else "other", at_limit, at_limit
    )
    assert probabilities["both"] == pytest.approx(0.25, abs=0.07)


def test_sample_labels_follows_the_keypoints_errors():
    points = create_points(x=33)
    probabilities = points.sample_labels(
        lambda: WIDTH.grade(points.get_keypoint("end", None).real), scale=3
    )
    assert probabilities["wide"] == pytest.approx(0.95, abs=0.02)
    assert points.get_keypoint("end", None) == 33
