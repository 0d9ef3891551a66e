"""Prometheus metrics. Their labels never hold anything that a client sent."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

DECISIONS = Counter("livefuse_decisions", "Decisions given.", ["decision"])
REQUESTS = Histogram("livefuse_request_seconds", "Time to answer a request.", ["route", "status"])


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    every_worker = CollectorRegistry()
    MultiProcessCollector(every_worker)  # type: ignore[no-untyped-call]
    return generate_latest(every_worker)
