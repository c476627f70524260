"""The evaluator's statistics, the calibration, and the text that is filled from metrics.json."""

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from orthoserve.analyses.registry import ANALYSES
from orthoserve.errors import SetupError
from orthoserve.result import Findings, Keypoint
from orthoserve_training import card
from orthoserve_training.calibration import PROBE_SCALE, fit_interval
from orthoserve_training.evaluation import EvaluationRecord, EvaluationSet, Proportion
from orthoserve_training.metrics import compute_metrics, write_metrics
from orthoserve_training.metrics.geometry import score_keypoints
from orthoserve_training.statistics import (
    bootstrap_by_subject,
    compute_icc,
    compute_kappa,
    compute_oks_precision_and_recall,
)
from sample_images import PELVIS

ROUTE = "pelvis-xray"
SHARP = ANALYSES[ROUTE].quantities_by_name["sharp"]
EMPTY = dict.fromkeys(("keypoints", "contours", "flags", "distances", "scores", "warnings"), ())


@pytest.fixture(scope="module")
def pelvis_result(engine):
    return engine.analyse(ROUTE, PELVIS, overlay="none")


def create_record(result, true, predicted, half_width=0):
    """Return one Sharp angle beside its truth. A `predicted` of None is a refusal."""
    true_angle = SHARP.apply_grade(SHARP.create_measurement("left", true))
    truth = Findings(analysis=ROUTE, angles=[true_angle], **EMPTY)
    if predicted is None:
        return EvaluationRecord(None, truth, {"refusal": "distorted"})
    angle = SHARP.apply_grade(SHARP.create_measurement("left", predicted, half_width))
    return EvaluationRecord(result.model_copy(update={"angles": [angle]}), truth, {})


@pytest.fixture(scope="module")
def metrics(engine, pelvis_result):
    pairs = [(40, 41), (40, 49), (50, 48), (50, 44), (50, None)]
    subset = EvaluationSet(
        "Clinic",
        "clinical-readers",
        [create_record(pelvis_result, *pair, half_width=3) for pair in pairs],
        thresholds={"sharp": [45]},
        headline=["sharp", "Chests refused"],
        figures=[Proportion("Chests refused", [True, True, False])],
    )
    return compute_metrics(engine, ROUTE, [subset])


def test_compute_metrics_counts_an_unanswered_abnormal_value_as_a_miss(metrics):
    [subset] = metrics["sets"]
    [values], [threshold], [classes] = (subset[key] for key in ("values", "thresholds", "classes"))
    assert subset["refusals"] == {"distorted": 1}
    assert values["answered"] == {"count": 4, "total": 5}
    assert (values["mae"]["value"], values["bias"]["value"]) == (4.5, 0.5)
    assert values["coverage"] == {"count": 2, "total": 4}
    for row in (threshold, classes):
        assert row["sensitivity"] == {"count": 1, "total": 3}
        assert row["specificity"] == {"count": 1, "total": 2}


def test_fill_documents_writes_each_figure_with_its_truth(tmp_path, engine, metrics):
    (pack := tmp_path / "models" / ROUTE).mkdir(parents=True)
    (pack / "pack.json").write_bytes(
        (engine.packs[ROUTE].pack.directory / "pack.json").read_bytes()
    )
    write_metrics(metrics, pack / "metrics.json")
    (pack / "CARD.md").write_text("A\n<!-- figures of pack 0 -->old<!-- end of figures -->\nB")
    (readme := tmp_path / "README.md").write_text(
        "<!-- figures of every pack --><!-- end of figures -->"
    )
    texts = card.fill_documents(pack.parent, readme)
    assert (
        texts[pack / "CARD.md"].endswith("-->\nB") and "old" not in texts[pack / "CARD.md"].split()
    )
    assert "Truth: clinical readers. 5 images" in texts[pack / "CARD.md"]
    assert "| Sharp (deg) | 4 of 5 | 4.50 |" in texts[pack / "CARD.md"]
    assert (
        f"| [`{ROUTE}`](models/{ROUTE}/CARD.md) | Clinic | clinical readers | Sharp: mean error "
        "4.50°, 4 of 5 answered. Chests refused: 2 of 3 (66.7%) |"
    ) in texts[readme]
    (pack / "pack.json").write_text("{}")
    with pytest.raises(SetupError, match="is of another pack"):
        card.fill_documents(pack.parent, readme)


def test_score_keypoints_leaves_out_keypoints_that_are_absent_by_design(pelvis_result):
    given, withheld, absent = (
        Keypoint(name=name, side="left", x=10 * i, y=0) for i, name in enumerate("abc")
    )
    result = pelvis_result.model_copy(update={"keypoints": [given], "withheld": [withheld]})
    truth = pelvis_result.model_copy(update={"keypoints": [given, withheld, absent]})
    rows = {
        row["name"]: row["answered"]
        for row in score_keypoints([EvaluationRecord(result, truth, {})])
    }
    assert list(rows) == ["All", "a", "b"] and rows["All"] == {"count": 1, "total": 2}


def test_fit_interval_covers_nine_in_ten_and_finds_the_readers_noise(pelvis_result):
    rng = np.random.default_rng(0)
    spreads = rng.uniform(0.3, 2, 2000)
    errors = rng.normal(0, spreads) + rng.normal(0, 1.5, 2000)
    records = [
        create_record(pelvis_result, 40, 40 + error, PROBE_SCALE * spread)
        for error, spread in zip(errors[:500], spreads, strict=False)
    ]
    for truth, floor in (("clinical-readers", 1.645 * 1.5), ("simulation", 0)):
        fitted = fit_interval(records, "sharp", truth, pooled=True)
        is_covered = abs(errors) <= np.hypot(fitted.scale * spreads, fitted.floor)
        assert is_covered[500:].mean() == pytest.approx(0.9, abs=0.03)
        assert fitted.floor == pytest.approx(floor, abs=0.6)
    assert fit_interval(records[:8], "sharp", "simulation", pooled=True) is None


def test_bootstrap_by_subject_is_not_narrowed_by_repeated_images():
    errors = np.random.default_rng(0).normal(size=40)
    once = bootstrap_by_subject(lambda rows: errors[rows].mean(), np.arange(40))
    repeated = np.repeat(errors, 4)
    again = bootstrap_by_subject(lambda rows: repeated[rows].mean(), np.repeat(np.arange(40), 4))
    assert again == pytest.approx(once)
    assert np.ptp(once) == pytest.approx(2 * 1.96 * errors.std() / 40**0.5, rel=0.1)


def test_compute_kappa_matches_scikit_learn():
    first, second = np.random.default_rng(0).choice(["I", "II", "III"], (2, 50))
    assert compute_kappa(first, second) == pytest.approx(cohen_kappa_score(first, second))


def test_compute_icc_matches_a_two_way_analysis_of_variance():
    ratings = np.array([[9, 2], [6, 1], [8, 4], [7, 1], [10, 5], [6, 2.0]])
    rows, columns = 2 * ratings.mean(1).var(ddof=1), 6 * ratings.mean(0).var(ddof=1)
    error = (12 * ratings.var() - 5 * rows - columns) / 5
    expected = (rows - error) / (rows + error + (columns - error) / 3)
    assert compute_icc(*ratings.T) == pytest.approx(expected)


def test_compute_oks_recall_counts_the_thresholds_passed():
    truth, constants = np.array([[[0, 0], [100, 100.0]]] * 2), np.full(2, 0.1)
    perfect = compute_oks_precision_and_recall(truth, truth, np.ones(2), constants)
    assert perfect == pytest.approx((1, 1))
    # One image has an OKS of 0.72, and the other was refused.
    predicted = truth + np.array([[[np.sqrt(-200 * np.log(0.72)), 0]], [[np.nan, np.nan]]])
    _, recall = compute_oks_precision_and_recall(predicted, truth, np.array([1, 0]), constants)
    assert recall == pytest.approx(0.25)
