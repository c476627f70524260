"""Prometheus metrics. Every label comes from the code's own vocabulary, never from a request."""

import os
from collections.abc import Iterable
from itertools import product

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead

from orthoserve.analyses.registry import ANALYSES
from orthoserve.pipeline import Engine
from orthoserve.result import Result

MULTIPROCESS_DIRECTORY_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
LATENCY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 15, 60)
CONFIDENCE_BUCKETS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
OUTCOMES = ("ok", "refused", "rejected", "busy", "deadline", "not_stored", "error")
OTHER_ROUTES = ("none", "c-store")
ALERTED_REFUSALS = (
    *product(("stow", "c-store"), ("store_failed", "fault")),
    *product(("destination",), ("sc_refused", "sr_refused", "pr_refused", "fhir_refused")),
)


def classify_status(status: int) -> str:
    outcomes = {422: "refused", 500: "error", 502: "not_stored", 503: "busy", 504: "deadline"}
    return "ok" if status < 400 else outcomes.get(status, "rejected")


def _collect_drift_buckets() -> dict[tuple[str, str], tuple[float, ...]]:
    return {
        (route, quantity.name): quantity.drift_buckets
        for route, analysis in ANALYSES.items()
        for quantity in analysis.quantities
        if quantity.drift_buckets
    }


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.requests = self._create_counter("requests", "Requests answered.", "route", "outcome")
        self.refusals = self._create_counter(
            "refusals", "Error responses, by code.", "route", "reason"
        )
        self.values = self._create_counter(
            "values", "Measurements, by why they are null.", "route", "reason"
        )
        self.seconds = self._create_histogram(
            "request_seconds", "Time to answer.", LATENCY_BUCKETS, "route"
        )
        self.stages = self._create_histogram(
            "stage_seconds", "Time per stage.", LATENCY_BUCKETS, "route", "stage"
        )
        self.confidence = self._create_histogram(
            "confidence", "Keypoint confidence.", CONFIDENCE_BUCKETS, "route"
        )
        # Buckets differ by angle and angles can be negative, so each gets a histogram of its own.
        self.angles: dict[tuple[str, str], Histogram] = {}
        for (route, name), buckets in _collect_drift_buckets().items():
            # Two routes measure different populations, so a repeated name gets a prefix.
            is_taken = any(name == taken for _, taken in self.angles)
            prefix = f"{route.replace('-', '_')}_" if is_taken else ""
            self.angles[route, name] = self._create_histogram(
                f"{prefix}{name}_degrees", f"Measured {name}.", buckets
            )
        self.queue_requests = self._create_gauge(
            "queue_requests", "Requests accepted and unanswered."
        )
        self.queue_bytes = self._create_gauge("queue_bytes", "Bytes held for those requests.")
        self.queue_limit = self._create_gauge(
            "queue_requests_limit", "Maximum number of accepted requests."
        )
        self.model = Gauge(
            "orthoserve_model_info",
            "The packs served, and what they run on.",
            ("route", "version", "sha256", "evidence", "provider", "precision"),
            registry=self.registry,
            multiprocess_mode="livemax",
        )

    def _create_counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"orthoserve_{name}", description, labels, registry=self.registry)

    def _create_gauge(self, name: str, description: str) -> Gauge:
        return Gauge(
            f"orthoserve_{name}", description, registry=self.registry, multiprocess_mode="livesum"
        )

    def _create_histogram(
        self, name: str, description: str, buckets: tuple[float, ...], *labels: str
    ) -> Histogram:
        return Histogram(
            f"orthoserve_{name}", description, labels, registry=self.registry, buckets=buckets
        )

    def initialise_series(self, engine: Engine, endpoints: Iterable[str]) -> None:
        self.queue_limit.set(engine.settings.queue_requests)
        for route, loaded in engine.packs.items():
            model = loaded.pack.model
            label_values = (
                model.version,
                model.sha256,
                model.evidence,
                loaded.provider,
                loaded.precision,
            )
            self.model.labels(route, *label_values).set(1)
        # A rate cannot see the first event of a series that did not exist before it.
        for route in (*endpoints, *OTHER_ROUTES):
            for outcome in OUTCOMES:
                self.requests.labels(route, outcome)
        for route, reason in ALERTED_REFUSALS:
            self.refusals.labels(route, reason)

    def observe_result(self, result: Result) -> None:
        route = result.analysis
        for stage, milliseconds in result.timing_ms.items():
            self.stages.labels(route, stage).observe(milliseconds / 1000)
        confidence = self.confidence.labels(route)
        for keypoint in result.keypoints:
            confidence.observe(keypoint.confidence or 0)
        for measurement in result.measurements:
            self.values.labels(route, measurement.reason or "measured").inc()
            histogram = self.angles.get((route, measurement.name))
            if histogram and measurement.value is not None:
                histogram.observe(measurement.value)

    def render_exposition(self) -> bytes:
        if MULTIPROCESS_DIRECTORY_VARIABLE not in os.environ:
            return generate_latest(self.registry)
        combined = CollectorRegistry()
        MultiProcessCollector(combined)
        return generate_latest(combined)


def remove_dead_worker_gauges() -> None:
    """Remove the gauges that killed workers have left in the multiprocess directory."""
    directory = os.environ.get(MULTIPROCESS_DIRECTORY_VARIABLE)
    for name in os.listdir(directory) if directory and os.name == "posix" else ():
        pid = int(name.removesuffix(".db").rpartition("_")[2])
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            mark_process_dead(pid)
