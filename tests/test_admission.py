import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from orthoserve import budget
from orthoserve.admission import Admission
from orthoserve.dicom import decoder_pool
from orthoserve.dicom.decoder_pool import DecoderPool
from orthoserve.dicom.image_file import read_image_file
from orthoserve.errors import DeadlineExceeded, TooLarge, Unavailable, Unreadable
from orthoserve.metrics import Metrics
from orthoserve.options import MEGABYTE, Options
from orthoserve.settings import Settings
from running import wait_until
from sample_images import PELVIS, create_dataset, load_pixels, to_bytes


@pytest.fixture
def admission():
    admission = Admission(Settings(decoded_mb=100), Metrics(), threads=3)
    yield admission
    admission.close()


def create_reserving_job(megabytes, then=lambda: None):
    def work():
        budget.get_current().reserve_memory(megabytes * MEGABYTE)
        return then()

    return work


def test_reserve_memory_is_fifo(admission):
    may_finish, order = threading.Event(), []
    with (
        admission.admit_request("a") as first,
        admission.admit_request("b") as large,
        admission.admit_request("c") as small,
    ):
        first.submit_job(create_reserving_job(60, may_finish.wait))
        wait_until(lambda: first.reserved_bytes)
        jobs = []
        for context, megabytes in ((large, 100), (small, 1)):
            jobs.append(
                context.submit_job(
                    create_reserving_job(megabytes, lambda t=context: order.append(t.route))
                )
            )
            wait_until(lambda: len(admission.waiting_for_memory) == len(jobs))
        may_finish.set()
        assert [job.result(10) for job in jobs] == [None, None] and order == ["b", "c"]
    wait_until(lambda: not admission.contexts)


def test_reserve_memory_breaks_deadlock(admission):
    both_hold = threading.Barrier(2)

    def reserve_more():
        both_hold.wait(10)
        return create_reserving_job(40, lambda: "done")()

    with admission.admit_request("a") as first, admission.admit_request("b") as second:
        jobs = [
            context.submit_job(create_reserving_job(45, reserve_more))
            for context in (first, second)
        ]
        assert {type(job.exception(10)) for job in jobs} == {Unavailable, type(None)}


def test_reserve_memory_counts_decoded_size(admission):
    def read_frame(data):
        with admission.admit_request("a") as context:
            return context.run_job(
                lambda: read_image_file(data, Options(), admission.settings).read_frame(0)
            )

    colour = np.zeros((3000, 3000, 3), np.uint8)
    assert read_frame(cv2.imencode(".jpg", colour)[1].tobytes()).shape == (3000, 3000)
    progressive = cv2.imencode(".jpg", colour, [cv2.IMWRITE_JPEG_PROGRESSIVE, 1])[1].tobytes()
    with pytest.raises(TooLarge, match="100 MB to decode"):
        read_frame(progressive)


def test_closed_context_stops_work_at_next_frame(admission):
    loop = to_bytes(create_dataset(np.stack([load_pixels()] * 2), NumberOfFrames=2))
    started, closed = threading.Event(), threading.Event()

    def work():
        image_file = read_image_file(loop, Options(), admission.settings)
        image_file.read_frame(0)
        started.set()
        closed.wait(10)
        with ThreadPoolExecutor(1) as other:
            other.submit(image_file.read_frame, 1).result()

    with admission.admit_request("a") as context:
        job = context.submit_job(work)
        assert started.wait(10)
    assert admission.contexts == {context}
    closed.set()
    assert isinstance(job.exception(10), DeadlineExceeded)
    wait_until(lambda: not admission.contexts)


def decode_sample(timeout_s=20):
    decoders = DecoderPool(timeout_s)
    try:
        return read_image_file(
            PELVIS.read_bytes(), Options(), Settings(), decoders.decode
        ).read_frame(0)
    finally:
        decoders.close()


@pytest.mark.parametrize(
    ("script", "timeout_s", "refusal"),
    [
        ("kill -KILL $$", 20, Unavailable),
        ("exec sleep 30", 0.1, Unavailable),
        ("ulimit -c 0; kill -SEGV $$", 20, Unreadable),
    ],
)
def test_decoder_pool_distinguishes_crash_from_kill(monkeypatch, script, timeout_s, refusal):
    monkeypatch.setattr(decoder_pool, "COMMAND", ("sh", "-c", script))
    with pytest.raises(refusal):
        decode_sample(timeout_s)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux sizes pipes")
def test_decoder_pool_works_without_larger_pipe(monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError

    monkeypatch.setattr("fcntl.fcntl", raise_permission_error)
    assert (decode_sample() == load_pixels()).all()
