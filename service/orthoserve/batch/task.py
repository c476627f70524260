"""The work on one file. It uses no disk, so it can run on another machine."""

import base64
import threading
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from orthoserve.analyses.registry import expand_route
from orthoserve.batch.decisions import get_result_key
from orthoserve.batch.spreadsheet import Row, build_result_rows
from orthoserve.dicom.decoder_pool import DecoderPool
from orthoserve.errors import Refusal, SetupError, Unsupported
from orthoserve.logs import silence_libraries
from orthoserve.options import Options, Thresholds
from orthoserve.outputs.dicom.objects import build_image_objects
from orthoserve.outputs.fhir import build_bundle, encode_bundle
from orthoserve.outputs.text import format_report
from orthoserve.pipeline import Engine
from orthoserve.settings import Settings

ENGINE_SETTINGS = {
    *("models", "device", "precision", "threads", "decode_s"),
    *Thresholds.model_fields,
    *(name for name in Settings.model_fields if name.startswith("max_")),
}
_ENGINE_LOCK = threading.Lock()


class TaskOutput(NamedTuple):
    files: dict[str, bytes]
    """By suffix."""
    rows: list[Row]

    @classmethod
    def from_refusal(cls, refusal: Refusal) -> TaskOutput:
        return cls({}, [{"refusal": refusal.code, "detail": refusal.detail}])


@dataclass(frozen=True)
class Task:
    route: str
    options: Options
    dicom: bool = False
    text: bool = False
    fhir: bool = False

    def __call__(self, data: bytes, settings_json: str) -> TaskOutput:
        with _ENGINE_LOCK:
            engine = _load_engine(settings_json, self.route)
        try:
            return self._analyse_file(engine, data)
        except Refusal as refusal:
            return TaskOutput.from_refusal(refusal)
        except SetupError:
            raise
        # One file must not stop the job here, and again on every resume.
        except Exception as error:
            detail = f"Orthoserve failed on it ({type(error).__name__})."
            return TaskOutput.from_refusal(Refusal("fault", detail))

    def _analyse_file(self, engine: Engine, data: bytes) -> TaskOutput:
        response = engine.run(self.route, data, self.options)
        outcomes = response.outcomes
        results = [outcome.result for outcome in outcomes]
        rows = [row for result in results for row in build_result_rows(result)]
        files = {".json": response.to_json_model(self.route).model_dump_json(indent=1).encode()}
        for result in results:
            if result.overlay:
                label = "-".join(filter(None, get_result_key(result, results)))
                extension = "png" if self.options.overlay == "png" else "jpg"
                files[f".{label}.{extension}"] = base64.b64decode(result.overlay.data)
        if self.text:
            files[".txt"] = format_report(*outcomes).encode()
        if self.fhir:
            files[".fhir.json"] = encode_bundle(build_bundle(outcomes))
        try:
            for dicom_object in build_image_objects(outcomes) if self.dicom else ():
                suffix = f".{results[0].analysis}.{dicom_object.object_type}.dcm"
                files[suffix] = dicom_object.encode_file()
        except Unsupported as refusal:
            rows = [row | {"detail": f"No DICOM objects. {refusal.detail}"} for row in rows]
        return TaskOutput(files, rows)


@cache
def _load_engine(settings_json: str, route: str) -> Engine:
    silence_libraries()
    settings = Settings.model_validate_json(settings_json)
    return Engine(settings, DecoderPool(settings.decode_s).decode, expand_route(route))
