"""The bundled packs against clinicians, on a few validation images of the public infant sets."""

import numpy as np
import pytest

from orthoserve_training.child_pelvis.infants import AV_DDH, MTDDH, is_frog_leg, read_infants
from orthoserve_training.evaluation import evaluate_records, pair_values, pair_with_truth
from orthoserve_training.tilt.labels import derive_labels
from sample_images import PUBLIC_DATA

IMAGE_COUNT = 16
pytestmark = pytest.mark.skipif(
    not (PUBLIC_DATA / "infants").is_dir(), reason="The public infant sets are absent."
)


def read_records(name, label_set=None, frog_leg=False):
    records = read_infants(PUBLIC_DATA, name, "validation", label_set)
    return [record for record in records if is_frog_leg(record) == frog_leg][:IMAGE_COUNT]


@pytest.mark.parametrize(
    ("name", "label_set", "frog_leg", "max_error"),
    [(MTDDH, 1, False, 1.7), (MTDDH, 1, True, 3), (AV_DDH, None, False, 2.6)],
)
def test_child_pelvis_agrees_with_clinicians(engine, name, label_set, frog_leg, max_error):
    records = evaluate_records(engine, "child-pelvis", read_records(name, label_set, frog_leg))
    errors = pair_values(records, "acetabular_index").errors
    assert np.isfinite(errors).mean() >= 0.85
    assert np.nanmean(abs(errors)) < max_error
    if name == MTDDH and not frog_leg:
        grades = [(true, predicted) for true, predicted, _ in pair_with_truth(records, "ihdi")]
        assert np.mean([bool(p and p.label == true.label) for true, p in grades]) >= 0.85


def test_obturator_ratio_agrees_with_clinicians_outlines(engine):
    records = evaluate_records(engine, "pelvis-tilt", map(derive_labels, read_records(MTDDH, 1)))
    ratios = pair_values(records, "obturator_ratio")
    assert np.median(np.nan_to_num(abs(ratios.errors) / ratios.true, nan=1)) < 0.09
