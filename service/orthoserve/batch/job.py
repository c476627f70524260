"""Runs a batch. The files and bytes in flight are bounded, so memory does not grow with it."""

import errno
import hashlib
import sqlite3
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from orthoserve import __version__
from orthoserve.analyses.registry import expand_route
from orthoserve.batch.decision_index import describe_damaged_files, update_index
from orthoserve.batch.file_names import RESULTS_TABLE_NAME, format_file_stat
from orthoserve.batch.inputs import walk_inputs
from orthoserve.batch.journal import InputFile, Journal, Run
from orthoserve.batch.spreadsheet import Row
from orthoserve.batch.tables import write_tables
from orthoserve.batch.task import ENGINE_SETTINGS, Task, TaskOutput
from orthoserve.batch.workers import WorkerLost, Workers, start_local_workers, start_ray_workers
from orthoserve.dicom.image_file import check_size
from orthoserve.engine import list_required_packs
from orthoserve.errors import Refusal, SetupError, Unavailable
from orthoserve.runtime.pack import find_pack, read_pack
from orthoserve.settings import Settings

TRANSIENT_ERROR_CODES = ("cannot_open", "cannot_write", "decoder_failed", "busy", "fault")
"""The machine can be the cause of these refusals, so the next job tries the file again."""
FILE_NAME_ERRNOS = (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.ENOTDIR, errno.EEXIST)
"""Any other error in writing would recur for the next file, so it ends the job."""
CompletedInput = tuple[str, list[Row]]


class PendingInput(NamedTuple):
    input_file: InputFile
    data: bytes
    future: Future[TaskOutput]


class Job:
    def __init__(
        self, task: Task, paths: list[Path], output_directory: Path, settings: Settings
    ) -> None:
        ball_diameter_mm = task.options.ball_diameter_mm or settings.ball_diameter_mm
        options = task.options.model_copy(update={"ball_diameter_mm": ball_diameter_mm})
        task = replace(task, options=options)
        self.task, self.paths, self.settings = task, paths, settings
        pack_hashes = [
            read_pack(find_pack(name, settings.models), name).model.sha256
            for name in list_required_packs(expand_route(task.route))
        ]
        limits = settings.model_dump(include=ENGINE_SETTINGS - {"threads"})
        description = repr((task, limits, pack_hashes, __version__))
        self._fingerprint = hashlib.sha256(description.encode()).hexdigest()
        self.journal = Journal(output_directory)
        self.input_count = sum(1 for _ in self._walk_inputs())
        self.warnings: list[str] = []

    def run(self, ray_address: str | None) -> Iterator[CompletedInput]:
        """Yield each input's name and rows when it is done, or at once if it already was."""
        if ray_address:
            worker_context = start_ray_workers(self.task, self.settings, ray_address)
        else:
            worker_context = start_local_workers(self.task, self.settings, self.input_count)
        try:
            with self.journal as journal, journal.lock_for_job():
                journal.claim_table(RESULTS_TABLE_NAME)
                try:
                    with worker_context as workers:
                        yield from self._process_inputs(workers)
                finally:
                    update_index(journal)
                    write_tables(journal)
                    self.warnings = describe_damaged_files(journal)
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise SetupError(
                f"The results cannot be written to {self.journal.directory} ({cause}). "
                "Run the same command again to resume."
            ) from None

    def _walk_inputs(self) -> Iterator[InputFile]:
        for source, name in walk_inputs(self.paths):
            if not self.journal.is_output(source):
                yield InputFile(name.as_posix(), source)

    def _process_inputs(self, workers: Workers) -> Iterator[CompletedInput]:
        pending: deque[PendingInput] = deque()
        for unread_file in self._walk_inputs():
            if not self.journal.mark_visited(unread_file.source):
                continue
            input_file, data = self._read_input(unread_file)
            if run := self.journal.find_completed_run(input_file, self._fingerprint):
                yield input_file.name, run.rows
                continue
            if isinstance(data, bytes) and len(data) > workers.max_file_bytes:
                limit = f"half of the smallest Ray object store ({workers.max_file_bytes} bytes)"
                data = Unavailable("busy", f"Its {len(data)} bytes are over {limit}.")
            if isinstance(data, Refusal):
                yield self._record_output(input_file, TaskOutput.from_refusal(data))
                continue
            while pending and not workers.can_hold([len(data), *(len(p.data) for p in pending)]):
                yield from self._complete_oldest(workers, pending)
            pending.append(PendingInput(input_file, data, workers.submit(data)))
        while pending:
            yield from self._complete_oldest(workers, pending)

    def _read_input(self, input_file: InputFile) -> tuple[InputFile, bytes | Refusal]:
        """Return `input_file` with its hash, and its content or why that cannot be read."""
        source = input_file.source
        try:
            input_file = input_file._replace(file_stat=format_file_stat(source))
            if not source.is_file():
                raise OSError(0, "It is not a regular file, or is an unreadable directory")
            check_size(source.stat().st_size, self.settings)
            data = source.read_bytes()
        except OSError as error:
            return input_file, Refusal("cannot_open", f"{error.strerror}.")
        except Refusal as refusal:
            return input_file, refusal
        return input_file._replace(sha256=hashlib.sha256(data).hexdigest()), data

    def _complete_oldest(
        self, workers: Workers, pending: deque[PendingInput]
    ) -> Iterator[CompletedInput]:
        try:
            output = workers.wait_for_output(pending[0].future)
        except WorkerLost:
            # Every file in flight is lost too. Retried one at a time, only the cause fails again.
            while pending:
                lost = pending.popleft()
                yield self._record_output(lost.input_file, _retry_input(workers, lost))
        else:
            yield self._record_output(pending.popleft().input_file, output)

    def _record_output(self, input_file: InputFile, output: TaskOutput) -> CompletedInput:
        is_transient = output.rows[0].get("refusal") in TRANSIENT_ERROR_CODES
        options = self.task.options.model_dump(mode="json", exclude_defaults=True)
        run = Run(self.task.route, "" if is_transient else self._fingerprint, options, output.rows)
        try:
            self.journal.record_run(input_file, run, output.files)
        except OSError as error:
            if error.errno not in FILE_NAME_ERRNOS or not output.files:
                raise
            refusal = Refusal("cannot_write", f"{error.strerror}.")
            return self._record_output(input_file, TaskOutput.from_refusal(refusal))
        return input_file.name, output.rows


def _retry_input(workers: Workers, lost: PendingInput) -> TaskOutput:
    try:
        return workers.wait_for_output(lost.future)
    except WorkerLost:
        pass
    try:
        return workers.wait_for_output(workers.submit(lost.data))
    except WorkerLost:
        refusal = Refusal("fault", "The process that was measuring it died twice.")
        return TaskOutput.from_refusal(refusal)
