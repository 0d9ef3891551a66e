"""The service on loopback: latency, throughput, a large site, a soak and kills. Every loop is bounded."""

import http.client
import itertools
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import cv2
import httpx
import numpy as np
import peers
from common import research

from livefuse import Detector, Site
from livefuse.site import schema
from livefuse.site.api_keys import create_key

ROOT = research("livdet2011-biometrika")


def prints(fingers, touch):
    return {f"f{finger}": (ROOT / f"testing/Live/{finger}_{touch}.png").read_bytes() for finger in fingers}


ENROLLED, PROBES = (prints((1, 3, 4, 5), touch) for touch in (1, 2))


def add_copies(site, numbers):
    """More people, each with a copy of one template."""
    with site.storage.changing() as store:
        impression = store.impressions("ada")["f3"][0]
        for start in range(0, len(numbers), 100):
            names = [f"{number:06}" for number in numbers[start : start + 100]]
            store.connection.execute(schema.people.insert(), [{"name": name, "enrolled": 0} for name in names])
            rows = [
                {"person": name, "source": "f1", "number": 0, "sealed": store._sealed(name, "f1", impression)}
                for name in names
            ]
            store.connection.execute(schema.templates.insert(), rows)
        store.change(people_version=store.state.people_version + 1)


@contextmanager
def serving(folder, *options, cores=None):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "livefuse", "serve", folder, "--port", str(port), "--no-replay-guard", *options]
    with subprocess.Popen(
        command, stderr=subprocess.DEVNULL, preexec_fn=cores and (lambda: os.sched_setaffinity(0, cores))
    ) as process:
        try:
            for _ in range(1200):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield process, port
        finally:
            process.terminate()


def caller(port, key, samples):
    """A light client, since it shares the cores with the server."""
    request = httpx.Request("POST", "http://127.0.0.1", files=samples, headers={"Authorization": f"Bearer {key}"})
    body, connection = request.read(), http.client.HTTPConnection("127.0.0.1", port)

    def call(path="/people/ada/verify"):
        connection.request("POST", path, body, dict(request.headers))
        response = connection.getresponse()
        return response.status, json.loads(response.read())

    return call


def medians(*functions, rounds=150):
    times = []
    for function in itertools.islice(itertools.cycle(functions), rounds * len(functions)):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return 1000 * np.median(np.reshape(times, (rounds, -1)), 0)


def load(port, key, clients, seconds):
    def client(_):
        call, end, statuses = caller(port, key, PROBES), time.monotonic() + seconds, []
        while time.monotonic() < end:
            status, answer = call()
            statuses.append(status if status != 200 or answer["accepted"] else "rejected")
        return statuses

    with ThreadPoolExecutor(clients) as pool:
        return [status for own in pool.map(client, range(clients)) for status in own]


def latency(site, folder, key):
    nbis = peers.nbis_extractor()
    references = list(map(nbis, ENROLLED.values()))
    with serving(folder) as (_, port):
        call = caller(port, key, PROBES)
        assert call()[1]["accepted"]
        over_http, library, theirs = medians(
            call,
            lambda: site.verify("ada", PROBES),
            lambda: [nbis(probe).compare(own) for probe, own in zip(PROBES.values(), references, strict=True)],
        )
    print(
        f"4 fingers with liveness: library {library:.1f} ms, HTTP {over_http:.1f} ms ({over_http / library - 1:+.0%})"
    )
    print(f"nbis-py on the same prints: {theirs:.0f} ms, {theirs / over_http:.1f} times as long as over HTTP")


def calls(site, folder, key):
    """Each call that takes samples, at the usual size and at ten times it."""
    names = (f"person-{number}" for number in itertools.count())
    print("| Call | Size | Library, ms | HTTP, ms | Server's peak MB |\n|---|---|--:|--:|--:|")
    with serving(folder) as (process, port):

        def report(name, size, samples, path, library):
            call = caller(port, key, samples)
            assert call(path())[0] in (200, 201)
            own, over_http = medians(lambda: library(samples), lambda: call(path()), rounds=15)
            peak = int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10
            print(f"| {name} | {size} | {own:.1f} | {over_http:.1f} | {peak} |", flush=True)

        def enroll(samples):
            return site.enroll(next(names), samples, attended=True)

        detector = site.configuration().detector("finger")
        for count in (1, 10):
            enrolled, probes = (prints(range(11, 11 + count), touch) for touch in (1, 2))
            person, size = enroll(enrolled).person, f"{count} finger{'s' * (count > 1)}"
            report("enroll", size, enrolled, lambda: f"/people/{next(names)}/enroll?attended=true", enroll)
            report("verify", size, probes, f"/people/{person}/verify".format, partial(site.verify, person))
            report("liveness", size, probes, "/liveness".format, lambda own: detector.score_all(own.values()))
        one_finger = {"f1": PROBES["f1"]}
        for start, stop in ((0, 1000), (1000, 9900)):
            add_copies(site, range(start, stop))
            report("identify", f"{stop:,} people", one_finger, "/identify".format, site.identify)
    after = medians(lambda: enroll({"f1": ENROLLED["f1"]}), lambda: site.identify(one_finger), rounds=15)[1]
    print(f"Identifying straight after an enrolment, in Python: {after:.0f} ms")


def throughput(_site, folder, key):
    for cores, workers in (({0}, 1), ({0, 1}, 1), ({0, 1}, 2)):
        with serving(folder, "--workers", str(workers), cores=cores) as (_, port):
            load(port, key, 16, 5)
            print(f"{len(cores)} cores, {workers} workers: {load(port, key, 16, 10).count(200) / 10:.1f} a second")


def crowd(site, folder, _key):
    def filled(name, count):
        site.backup(folder.with_name(name))
        copy = Site(folder.with_name(name))
        add_copies(copy, range(count))
        return copy

    with filled("small", 100) as small, filled("large", 100_000) as large:
        few, many = medians(lambda: small.verify("ada", PROBES), lambda: large.verify("ada", PROBES))
    print(f"Verifying among 100 people {few:.1f} ms, among 100,000 {many:.1f} ms ({many / few - 1:+.0%})")


def soak(_site, folder, key):
    statuses, memory = [], []
    with serving(folder) as (process, port):
        for _ in range(5):
            statuses += load(port, key, 32, 60)
            memory.append(
                int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20
            )
    print(f"32 clients for five minutes: statuses {dict(Counter(statuses))}; MB after each minute {memory}")


def kills(site, folder, key):
    acknowledged, random = set(), np.random.default_rng(0)
    for turn in range(50):
        with serving(folder) as (process, port), suppress(OSError, http.client.HTTPException):
            call = caller(port, key, ENROLLED)
            threading.Timer(random.uniform(0.2, 0.6), process.kill).start()
            for number in range(1000):
                if call(f"/people/{turn}-{number}/enroll?attended=true")[0] == 201:
                    acknowledged.add(f"{turn}-{number}")
    people = site.people()
    lost, halves = acknowledged - {own.name for own in people}, [own for own in people if len(own.sources) != 4]
    print(f"50 kills: {len(acknowledged)} people acknowledged, {len(lost)} lost, {len(halves)} half there")


if __name__ == "__main__":
    cv2.setNumThreads(1)  # as in the server
    trained = Detector.train(ROOT / "training", dpi=569)
    for part in sys.argv[1:] or ["latency", "calls", "throughput", "crowd", "soak", "kills"]:
        with (
            tempfile.TemporaryDirectory() as scratch,
            Site.create(place := Path(scratch, "site"), finger_detector=trained) as made,
        ):
            made.enroll("ada", ENROLLED, attended=True)
            globals()[part](made, place, create_key(made, "bench", "admin"))
