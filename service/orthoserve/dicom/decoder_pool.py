"""Decoding in other processes, so that a decoder's crash or hang costs one request at most.

Pixels return through a pipe, directly into their array: nothing is pickled, and no shared memory
segment outlives a crash.
"""

import contextlib
import json
import os
import queue
import select
import signal
import subprocess
import sys
import threading
from typing import IO, Any

import numpy as np

from orthoserve import allocator, budget
from orthoserve.dicom import codecs
from orthoserve.dicom.streams import Buffer, Stream
from orthoserve.errors import TooLarge, Unavailable, Unreadable

COMMAND = (sys.executable, "-P", "-m", "orthoserve.dicom.decoder_pool")
MAX_ATTEMPTS = 2
CRASH_EXIT_CODES = (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGFPE, -signal.SIGILL)
"""Exit statuses that the data can cause. A kill comes from outside, or from our own timeout."""
PIPE_BYTES = 1 << 20
MEMORY_HEADROOM_BYTES = 96 << 20
"""Memory that a decoder may use beyond its frame's: thread stacks, tables and imports."""
MAX_RETAINED_BYTES, RETENTION_S = 100 << 20, 0.5
"""How much freed memory a decoder keeps for the next frame, and for how long."""
ERROR_TYPES = {kind.__name__: kind for kind in (Unreadable, TooLarge)}
DecoderProcess = subprocess.Popen[bytes]


class DecoderPool:
    """Decoders start when first needed, one for each thread that is decoding."""

    def __init__(self, timeout_s: float) -> None:
        self.timeout_s = timeout_s
        self._idle: queue.LifoQueue[DecoderProcess] = queue.LifoQueue()

    def decode(self, request: codecs.DecodeRequest, data: Buffer) -> np.ndarray:
        crash_count = 0
        for attempt in range(MAX_ATTEMPTS):
            decoder = None
            try:
                decoder = _start_decoder() if attempt else self._acquire_decoder()
                return self._decode_with(decoder, request, data)
            except OSError, ValueError:
                if decoder and _stop_decoder(decoder) in CRASH_EXIT_CODES:
                    crash_count += 1
            budget.check_deadline()
        codec = request.stream.codec
        if crash_count == MAX_ATTEMPTS:
            raise Unreadable("damaged_pixels", f"The {codec} pixel data crashes its decoder.")
        detail = f"The {codec} decoder was stopped, or ran for over {self.timeout_s:g} s, twice."
        raise Unavailable("decoder_failed", f"{detail} Try again shortly.")

    def _decode_with(
        self, decoder: DecoderProcess, request: codecs.DecodeRequest, data: Buffer
    ) -> np.ndarray:
        assert decoder.stdin and decoder.stdout
        seconds = min(self.timeout_s, budget.get_current().get_remaining_seconds())
        watchdog = threading.Timer(seconds, decoder.kill)
        watchdog.start()
        try:
            _send_message(decoder.stdin, [request, len(data)], data)
            response = json.loads(decoder.stdout.readline())
            samples = np.empty(response.get("shape", 0), response.get("dtype", "u1"))
            if decoder.stdout.readinto(samples.data) != samples.nbytes:  # type: ignore[attr-defined]
                raise BrokenPipeError
        finally:
            watchdog.cancel()
        self._idle.put(decoder)
        if "refusal" in response:
            raise ERROR_TYPES[response["kind"]](*response["refusal"])
        return samples

    def close(self) -> None:
        while not self._idle.empty():
            _stop_decoder(self._idle.get())

    def _acquire_decoder(self) -> DecoderProcess:
        with contextlib.suppress(queue.Empty):
            while (decoder := self._idle.get_nowait()).poll() is not None:
                _stop_decoder(decoder)
            return decoder
        return _start_decoder()


def _start_decoder() -> DecoderProcess:
    decoder = subprocess.Popen(
        COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    if sys.platform == "linux":
        import fcntl

        # A larger pipe is quicker, but each user may have only so many.
        for pipe in filter(None, (decoder.stdin, decoder.stdout)):
            with contextlib.suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    return decoder


def _stop_decoder(decoder: DecoderProcess) -> int:
    """Kill `decoder` unless it has exited, and return its exit status."""
    decoder.kill()
    with contextlib.suppress(OSError), decoder:
        pass
    return decoder.wait()


def _send_message(pipe: IO[bytes], header: Any, payload: Buffer = b"") -> None:
    pipe.write(json.dumps(header).encode() + b"\n")
    pipe.write(payload)
    pipe.flush()


def _set_memory_limit(size: int) -> None:
    """Limit this process to `size` more bytes, whatever the stream makes the decoder allocate."""
    if sys.platform != "linux":
        return
    import resource

    with open("/proc/self/statm") as counts:
        in_use = int(counts.read().split()[5]) * resource.getpagesize()
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (in_use + size + MEMORY_HEADROOM_BYTES, hard))


def _handle_request(responses: IO[bytes], request: codecs.DecodeRequest, size: int) -> None:
    _set_memory_limit(size + request.peak_bytes)
    data = sys.stdin.buffer.read(size)
    try:
        decoded = np.ascontiguousarray(codecs.decode_frame(request, data))
    except MemoryError:
        detail = "The pixel data needs far more memory than an image of its size."
        _send_message(responses, {"kind": "TooLarge", "refusal": ["decodes_too_large", detail]})
    except Unreadable as refusal:
        _send_message(responses, {"kind": "Unreadable", "refusal": refusal.args})
    else:
        _send_message(responses, {"shape": decoded.shape, "dtype": decoded.dtype.str}, decoded.data)


def _is_idle() -> bool:
    return sys.platform == "linux" and not select.select([sys.stdin], [], [], RETENTION_S)[0]


def _serve_requests() -> None:
    # The parent decides when work is over, and a core dump would write an image to disk.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Some decoders print to standard output.
    responses = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while line := sys.stdin.buffer.readline():
        (stream, *request_fields), size = json.loads(line)
        request = codecs.DecodeRequest(Stream(*stream), *request_fields)
        _handle_request(responses, request, size)
        if size + request.peak_bytes > MAX_RETAINED_BYTES or _is_idle():
            allocator.return_freed_memory()


if __name__ == "__main__":
    _serve_requests()
