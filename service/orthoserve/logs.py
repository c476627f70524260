"""Logs as JSON lines, with no content from a caller's file."""

import json
import logging
import sys
import traceback
import warnings
from datetime import UTC, datetime
from pathlib import Path

# These quote tag values or request lines in their messages.
SILENCED_LIBRARIES = (
    "pydicom",
    "pynetdicom",
    "highdicom",
    "dicomweb_client",
    "python_multipart",
    "PIL",
    "urllib3",
)
MIN_INTERVAL_S = 5


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message can quote the input, so only its type and stack are kept.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{Path(f.filename).name}:{f.lineno} {f.name}" for f in frames]
        return json.dumps(line)


class RateLimitFilter(logging.Filter):
    """Passes a library's warning once per interval, since each bad connection can repeat it."""

    def __init__(self) -> None:
        super().__init__()
        self._last_logged_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.startswith("orthoserve") or record.levelno < logging.WARNING:
            return True
        location = (record.pathname, record.lineno)
        if record.created - self._last_logged_at.get(location, 0) < MIN_INTERVAL_S:
            return False
        self._last_logged_at[location] = record.created
        return True


def silence_libraries() -> None:
    for name in SILENCED_LIBRARIES:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module=name)


def configure_json_logging() -> None:
    silence_libraries()
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    handler.addFilter(RateLimitFilter())
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
