"""From a file to results with their overlays. HTTP, DICOM, batches and Python all come here."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydicom import Dataset, dcmwrite

from orthoserve import engine
from orthoserve.analyses.registry import ANALYSES, AUTO, find_analysis
from orthoserve.detection.schema import ANATOMY_CLASSES, ROTATION_CLASSES
from orthoserve.dicom import codecs
from orthoserve.dicom.image_file import ImageFile, check_size, read_image_file
from orthoserve.engine import RouteOutcomes
from orthoserve.errors import SetupError, Unreadable
from orthoserve.options import Options, format_validation_errors, parse_options
from orthoserve.outputs.formatting import add_drawing_text
from orthoserve.outputs.overlay import encode_overlay
from orthoserve.reporting import ReportContext, measure_corrections
from orthoserve.result import Corrections, Result, Results
from orthoserve.runtime import cores
from orthoserve.runtime.hardware import count_usable_cores
from orthoserve.runtime.network import load_pack
from orthoserve.runtime.pack import find_pack, read_pack
from orthoserve.settings import Settings

ImageSource = str | os.PathLike[str] | bytes | bytearray | memoryview | Dataset
MarksInput = Mapping[str, Any] | BaseModel
Buffer = bytes | bytearray | memoryview
Timing = dict[str, float]
MARKS_FIELDS = {*Corrections.model_fields, *Result.model_fields, *Results.model_fields}
READER_FIELDS = "keypoints, contours, last_moved, reader, confirm, film_sha256 and results"


class Engine:
    """Holds the loaded models. Any number of threads may share one."""

    def __init__(
        self,
        settings: Settings | None = None,
        decode: codecs.DecodeFunction = codecs.decode_frame,
        routes: Iterable[str] = ANALYSES,
    ) -> None:
        self.settings = settings = settings or Settings()
        self.routes, self._decode = list(routes), decode
        names = engine.list_required_packs(ANALYSES)
        if settings.models and not any((settings.models / name).is_dir() for name in names):
            raise SetupError(f"{settings.models} holds no directory named after a route.")
        threads = settings.threads or min(max(count_usable_cores() // settings.workers, 1), 4)
        self.packs = {
            name: load_pack(
                read_pack(find_pack(name, settings.models), name),
                *(settings.device, settings.precision, threads),
            )
            for name in engine.list_required_packs(self.routes)
        }
        for route in self.routes:
            for network, outputs in ANALYSES[route].networks.items():
                self.packs[route].require_outputs(network, outputs)
            if warm_up := ANALYSES[route].warm_up:
                warm_up(self.packs[route])
        if "survey" in self.packs:
            self.packs["survey"].require_outputs("survey", (*ANATOMY_CLASSES, *ROTATION_CLASSES))

    def analyse(self, route: str, source: ImageSource, **options: Any) -> Result:
        """Return the result of `route` for `source`, or raise a `Refusal`."""
        outcomes, _ = self.run(find_analysis(route).name, source, parse_options(options))
        return outcomes[0].result

    def auto(self, source: ImageSource, **options: Any) -> list[Result]:
        """Return the result of each of this engine's routes that applies to `source`."""
        outcomes, _ = self.run(AUTO, source, parse_options(options))
        return [outcome.result for outcome in outcomes]

    def report(self, route: str, source: ImageSource, marks: MarksInput, **options: Any) -> Result:
        """Return the result with a reader's `marks` in place of the model's keypoints."""
        route, corrections = find_analysis(route).name, parse_corrections(marks)
        return self.run(route, source, parse_options(options), corrections).outcomes[0].result

    @cores.track_active_thread()
    def run(
        self,
        route: str,
        source: ImageSource,
        options: Options,
        marks: Corrections | None = None,
        routes: Iterable[str] | None = None,
    ) -> RouteOutcomes:
        """Return the outcomes of `route`, with a reader's `marks` applied if there are any.

        `routes` limits the routes that `auto` tries. Whole results in `marks` run no network.
        """
        if route == AUTO:
            routes = [name for name in self.routes if routes is None or name in routes]
        else:
            routes = [self._check_loaded(route)]
        data = self._read_bytes(source)
        timing: Timing = {}
        if options.ball_diameter_mm is None and not (marks and (marks.results or marks.image)):
            options = options.model_copy(
                update={"ball_diameter_mm": self.settings.ball_diameter_mm}
            )
        if marks:
            outcomes, skipped = self._apply_marks(route, routes, data, options, marks, timing)
        else:
            outcomes, skipped = self._predict(routes, data, options, route != AUTO, timing)
        for outcome in outcomes:
            outcome.result.timing_ms = dict(timing)
            with _record_time(outcome.result.timing_ms, "overlay"):
                add_drawing_text(outcome.analysis, outcome.result)
                outcome.result.overlay = encode_overlay(outcome)
        return RouteOutcomes(outcomes, skipped)

    def _predict(
        self, routes: list[str], data: Buffer, options: Options, is_single: bool, timing: Timing
    ) -> RouteOutcomes:
        """Run the networks of `routes`. `is_single` means that the caller takes one result."""
        # Neither hashing nor the networks hold the GIL, so they run in parallel.
        with ThreadPoolExecutor(1) as executor:
            with _record_time(timing, "decode"):
                image_file = self.read_file(data, options)
                engine.filter_routes_by_header(image_file, routes)
                sha256 = executor.submit(_compute_sha256, data)
                image = engine.decode_initial_image(image_file, options)
            with _record_time(timing, "inference"):
                annotations, skipped, image = engine.annotate_image(
                    image_file, self.packs, routes, options, image, is_single
                )
        outcomes = []
        with _record_time(timing, "measure"):
            for annotation in annotations:
                annotation.film_sha256 = sha256.result()
                decoded = image if annotation.frame == (options.frame or 0) else None
                outcomes.append(
                    engine.build_outcome(image_file, annotation, options, self.settings, decoded)
                )
        return RouteOutcomes(outcomes, skipped)

    def _apply_marks(
        self,
        route: str,
        routes: list[str],
        data: Buffer,
        options: Options,
        marks: Corrections,
        timing: Timing,
    ) -> RouteOutcomes:
        timing |= dict.fromkeys(("decode", "inference"), 0.0)
        context = ReportContext(
            sha256=_compute_sha256(data),
            thresholds=self.settings,
            models={name: loaded.pack.model for name, loaded in self.packs.items()},
            read_file=lambda options: self.read_file(data, options),
            predict=lambda names, options: self._predict(
                names, data, options, route != AUTO, timing
            ),
        )
        start = time.perf_counter()
        outcomes = measure_corrections(context, route, routes, options, marks)
        elapsed_ms = 1000 * (time.perf_counter() - start)
        timing["measure"] = round(max(elapsed_ms - timing["decode"] - timing["inference"], 0), 1)
        return outcomes

    def read_file(self, source: ImageSource, options: Options) -> ImageFile:
        return read_image_file(self._read_bytes(source), options, self.settings, self._decode)

    def _check_loaded(self, route: str) -> str:
        if find_analysis(route).name not in self.routes:
            raise Unreadable("unknown_route", f"This engine serves {', '.join(self.routes)}.")
        return route

    def _read_bytes(self, source: ImageSource) -> Buffer:
        if isinstance(source, bytes | bytearray | memoryview):
            return source
        if isinstance(source, Dataset):
            buffer = BytesIO()
            dcmwrite(buffer, source, implicit_vr=None if hasattr(source, "file_meta") else True)
            return buffer.getvalue()
        check_size(Path(source).stat().st_size, self.settings)
        return Path(source).read_bytes()


def analyse(route: str, source: ImageSource, **options: Any) -> Result:
    """Analyse a path, bytes or a pydicom dataset. The options are those of the HTTP query."""
    return _get_shared_engine(find_analysis(route).name).analyse(route, source, **options)


def report(route: str, source: ImageSource, marks: MarksInput, **options: Any) -> Result:
    """Like `analyse`, with a reader's `keypoints` and `contours` in place of the model's."""
    return _get_shared_engine(find_analysis(route).name).report(route, source, marks, **options)


def parse_corrections(marks: object) -> Corrections:
    content = marks.model_dump(exclude_unset=True) if isinstance(marks, BaseModel) else marks
    try:
        corrections = Corrections.model_validate(content)
    except ValidationError as error:
        raise Unreadable("invalid_request", format_validation_errors(error.errors())) from None
    # A misspelt field would otherwise give the model's result as if it were corrected.
    if (
        isinstance(content, Mapping)
        and not corrections.is_whole_result
        and content.keys() - MARKS_FIELDS
    ):
        raise Unreadable(
            "invalid_request", f"A field of the marks is unknown; they are {READER_FIELDS}."
        )
    return corrections


def _compute_sha256(data: Buffer) -> str:
    return hashlib.sha256(data).hexdigest()


@cache
def _get_shared_engine(route: str) -> Engine:
    return Engine(routes=[route])


@contextmanager
def _record_time(timing: dict[str, float], stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    timing[stage] = round(1000 * (time.perf_counter() - start), 1)
