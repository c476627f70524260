"""The statistical appearance model and its random forest, fitted and written as one ONNX graph."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier

from orthoserve.analyses.perthes import appearance, scheme
from orthoserve.analyses.perthes.contour import FemurContour
from orthoserve.errors import SetupError
from orthoserve.runtime.pack import ClassifierSpec
from orthoserve_export.pack_writer import update_manifest

Features = Literal["shape", "texture", "appearance"]
MODES = {"shape": 16, "texture": 30}
HIPS_PER_MODE = 4
TREES, LEAVES, FEATURE_FRACTION = 200, 64, 0.25
MIN_CLASS_SIZE = 10
SPECIFICITY = 0.95
MILD_WEIGHT = 3.0
"""Mild disease is what the forest misses. The two classes have equal total weight."""


class HipExample(NamedTuple):
    """A hip with the network's contour, so that the forest is fitted to the service's errors."""

    pixels: np.ndarray
    contour: np.ndarray
    diseased: bool
    mild: bool = False

    @classmethod
    def from_contour(cls, contour: FemurContour) -> HipExample:
        crop = contour.hip.prediction.crop
        pixels = appearance.sample_hip_pixels(contour.image, crop)
        return cls(pixels, crop.map_from_image(contour.points), diseased=False)


class Classifier:
    def __init__(self, hips: Sequence[HipExample], feature_type: Features) -> None:
        diseased = np.array([hip.diseased for hip in hips], bool)
        if min(diseased.sum(), (~diseased).sum()) < MIN_CLASS_SIZE:
            raise SetupError(
                f"The forest needs {MIN_CLASS_SIZE} outlined hips of each class to train on, "
                f"and has {diseased.sum()} with Perthes disease and {(~diseased).sum()} without."
            )
        self.feature_type, self.mean_shape = (
            feature_type,
            _compute_mean_shape([hip.contour[scheme.HEAD_AND_NECK] for hip in hips]),
        )
        features = self._extract_features(hips)
        self.centre, self.modes = (
            features.mean(axis=0),
            _fit_modes(features, diseased, feature_type),
        )
        weights = np.array([MILD_WEIGHT if hip.mild else 1.0 for hip in hips])
        weights[diseased] *= weights[~diseased].sum() / weights[diseased].sum()
        self.forest = RandomForestClassifier(
            TREES, max_features=FEATURE_FRACTION, max_leaf_nodes=LEAVES, random_state=0
        )
        self.forest.fit(self._project_features(features), diseased.astype(int), weights)

    def _extract_features(self, hips: Sequence[HipExample]) -> np.ndarray:
        return np.array(
            [appearance.extract_features(hip.pixels, hip.contour, self.mean_shape) for hip in hips]
        )

    def _project_features(self, features: np.ndarray) -> np.ndarray:
        return (features - self.centre) @ self.modes

    def predict_scores(self, hips: Sequence[HipExample]) -> np.ndarray:
        return self.forest.predict_proba(self._project_features(self._extract_features(hips)))[:, 1]

    def write(
        self,
        directory: Path,
        held_out: Sequence[HipExample],
        trained_on: Literal["simulation", "site"],
    ) -> None:
        """Write into the pack `directory`, with a threshold that flags at most 5% of `held_out`'s
        healthy hips and is at least 0.5."""
        healthy = [hip for hip in held_out if not hip.diseased]
        threshold = (
            max(0.5, float(np.quantile(self.predict_scores(healthy), SPECIFICITY)))
            if healthy
            else 0.5
        )
        spec = ClassifierSpec(
            features=self.feature_type,
            mean_shape=list(self.mean_shape),
            threshold=round(threshold, 3),
            trained_on=trained_on,
        )
        model = to_onnx(
            self.forest, self.centre[None] @ self.modes, options={"zipmap": False}, target_opset=17
        )
        graph = model.graph
        for name, values in (("centre", self.centre), ("modes", self.modes)):
            graph.initializer.append(numpy_helper.from_array(values, name))
        graph.node.insert(
            0, helper.make_node("MatMul", ["centred", "modes"], [graph.input[0].name])
        )
        graph.node.insert(0, helper.make_node("Sub", ["features", "centre"], ["centred"]))
        graph.input[0].CopyFrom(
            helper.make_tensor_value_info(
                "features", onnx.TensorProto.FLOAT, [None, len(self.centre)]
            )
        )
        graph.name = "appearance model and forest"
        (directory / spec.graph).write_bytes(model.SerializeToString())
        update_manifest(directory, classifier=spec)


def _compute_mean_shape(contours: list[np.ndarray]) -> appearance.MeanShape:
    mean = contours[0]
    for _ in range(4):
        mean = np.mean([appearance.align_shape(contour, mean) for contour in contours], axis=0)
        mean /= appearance.get_head_points(mean).std()
    return tuple((x, y) for x, y in mean.round(4).tolist())


def _fit_modes(features: np.ndarray, diseased: np.ndarray, feature_type: Features) -> np.ndarray:
    """Return the matrix from `features` to the model's parameters: every step is linear."""
    is_shape = np.arange(features.shape[1]) < 2 * len(scheme.POINTS[scheme.HEAD_AND_NECK])
    parts = []
    for name, selected in (("shape", is_shape), ("texture", ~is_shape)):
        if feature_type in (name, "appearance"):
            count = min(MODES[name], len(features) // HIPS_PER_MODE)
            model = PCA(count, svd_solver="covariance_eigh").fit(features[:, selected])
            part = np.zeros((len(selected), count))
            # Shape and texture count alike, whatever their units.
            part[selected] = model.components_.T / np.sqrt(model.explained_variance_.sum())
            parts.append(part)
    modes = np.hstack(parts)
    # A tree splits on one parameter at a time, and early disease moves many a little.
    discriminant = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01)
    discriminant.fit(features @ modes, diseased)
    return np.hstack([modes, modes @ discriminant.coef_.T]).astype(np.float32)
