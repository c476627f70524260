"""Text recognition for one line, with the model that RapidOCR's wheel carries.

The model is run directly. RapidOCR's own wrapper can download and log, and a screen may show the
patient's name.
"""

import threading
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np
import onnxruntime

from orthoserve.errors import SetupError
from orthoserve.runtime.network import CPU, LoadedPack, create_session_options

MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
LINE_HEIGHT = 48
"""The height of the model's input, in pixels."""
MIN_CONFIDENCE = 0.75

_loading = threading.Lock()


def find_model() -> Path:
    """Return the path of the model's file, or raise SetupError if it is not installed."""
    try:
        path = Path(str(metadata.distribution("rapidocr").locate_file(MODEL)))
    except metadata.PackageNotFoundError:
        path = Path(MODEL)
    if not path.is_file():
        raise SetupError(
            f"hip-ultrasound reads screen text with {path}, which is missing. "
            "Install the version of rapidocr that constraints.txt names."
        )
    return path


def check_model(_: LoadedPack) -> None:
    """Raise SetupError at start-up, and not on a request, if the model is missing."""
    find_model()


class Recogniser:
    def __init__(self, thread_count: int) -> None:
        options = create_session_options(thread_count)
        self._session = onnxruntime.InferenceSession(find_model(), options, [CPU])
        letters = self._session.get_modelmeta().custom_metadata_map["character"].splitlines()
        self._alphabet = ["", *letters, " "]

    def read_line(self, strip: np.ndarray) -> str:
        """Return the text in `strip`, which is LINE_HEIGHT high; empty if it is not legible."""
        image = np.repeat(strip[None, None] / np.float32(127.5) - 1, 3, axis=1)
        [[probabilities]] = self._session.run(None, {"x": image})
        best = probabilities.argmax(axis=1)
        # CTC decoding: a letter spans several steps, and the blank (0) separates a repeated one.
        starts = (best != 0) & (np.diff(best, prepend=0) != 0)
        if not starts.any() or probabilities[starts, best[starts]].mean() < MIN_CONFIDENCE:
            return ""
        return "".join(self._alphabet[index] for index in best[starts])


def get_recogniser(thread_count: int) -> Recogniser:
    """Return the process's one recogniser with `thread_count` threads."""
    with _loading:
        return _load_recogniser(thread_count)


_load_recogniser = cache(Recogniser)
