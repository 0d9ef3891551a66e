import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import httpx
import pytest
from fastapi.testclient import TestClient
from helpers import BLANK, SOURCES, encoded, fingers, serving, touch

from livefuse.server.app import create_app
from livefuse.server.options import ServiceOptions
from livefuse.site import guards
from livefuse.site.api_keys import create_key, revoke_key

REJECT = {"decision": "reject", "accepted": False, "liveness_checked": True}


def files(samples):
    return {source: ("sample", encoded(pixels, "BMP")) for source, pixels in samples.items()}


def bearer(site, name, role="verify"):
    return {"Authorization": f"Bearer {create_key(site, name, role)}"}


@pytest.fixture
def start(stored_site, place):
    """Each call starts one more service on the site, as another process would be."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            TestClient(create_app(ServiceOptions(place["location"], place["key_file"], **options)))
        )


@pytest.fixture
def door(start, stored_site):
    client, key = start(), bearer(stored_site, "door")

    def verify(samples, person="ada", client=client, key=key, **headers):
        return client.post(f"/people/{person}/verify", files=files(samples), headers=key | headers)

    return verify


def test_an_admin_runs_a_site(start, stored_site):
    client = start()
    client.headers.update(bearer(stored_site, "desk", "admin"))
    assert client.post("/people/Zoë%2F2/enroll", files=files(fingers(200, 0))).status_code == 201
    assert client.post("/people/Zoë%2F2/enroll", files=files(fingers(200, 2))).status_code == 409
    assert client.post("/people/bo/enroll", files=files(fingers(300, 0, "latex"))).status_code == 422
    answer = client.post("/identify", files=files(fingers(200, 1))).json()
    assert (answer["person"], answer["sources"]["right-ring"]["part"]) == ("Zoë/2", "supports")
    assert client.post("/liveness", files=files({"thumb": touch(1, 0, "latex")})).json()["thumb"]["verdict"] == "spoof"
    assert client.delete("/people/Zoë%2F2").status_code == 204
    assert [person["name"] for person in client.get("/people").json()] == ["ada"]
    assert [(event["actor"], event["outcome"]) for event in client.get("/audit?limit=2").json()] == [
        ("key:desk", "done"),
        ("key:desk", "accept"),
    ]
    assert 'livefuse_decisions_total{decision="accept"}' in client.get("/metrics").text


def test_every_call_but_health_needs_a_key_of_the_right_role(start, stored_site):
    client, door, revoked = start(), bearer(stored_site, "door"), bearer(stored_site, "old", "admin")
    revoke_key(stored_site, "old")
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        statuses = [
            client.request(next(iter(methods)), path.format(person="ada"), headers=key).status_code
            for key in ({}, revoked, door)
        ]
        assert statuses == ([200] * 3 if "health" in path else [401, 401, 415 if path.endswith("ify") else 403]), path


def test_a_verify_key_learns_only_the_decision(door):
    assert door(fingers(100, 1)).json() == {"decision": "accept", "accepted": True, "liveness_checked": True}
    for samples, person in (
        (fingers(200, 1), "ada"),
        (fingers(100, 2, "latex"), "ada"),
        (fingers(100, 2), "nobody"),
        (fingers(100, 2, count=1), "ada"),
    ):
        assert door(samples, person).json() == REJECT
    retries = [door(fingers(100, 2) | {"right-ring": BLANK}, person).json() for person in ("ada", "nobody")]
    assert retries == [REJECT | {"decision": "retry", "retake": {"right-ring": "blank: no finger on the sensor"}}] * 2


def test_a_replay_is_rejected_but_a_resend_gets_its_answer(door, start):
    once = {"Idempotency-Key": "a"}
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(lambda _: door(fingers(100, 1), **once).json()["accepted"], range(3)))
    assert door(fingers(100, 2), **once).status_code == 409
    assert door(fingers(100, 2) | fingers(100, 1, count=1), client=start()).json() == REJECT
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(lambda _: door(fingers(100, 2)).json()["accepted"], range(3))) == 1
    assert door(fingers(100, 1), client=start(replays=False)).json()["accepted"]


def test_rejects_lock_one_person_on_one_key_across_processes_for_a_capped_time(door, start, stored_site, monkeypatch):
    clients = [start(), start()]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: door(fingers(200, 1), client=clients[number % 2]), range(12)))
    assert sum("locked" not in event.reason for event in stored_site.audit(limit=12)) == 5
    assert door(fingers(100, 1)).json() == REJECT
    assert door(fingers(100, 1), key=bearer(stored_site, "other-door")).json()["accepted"]

    clock = SimpleNamespace(time=lambda: now)
    monkeypatch.setattr(guards, "time", clock)
    now = time.time()
    for _ in range(8):
        now += 901
        door(fingers(200, 1))
        assert "locked" not in stored_site.audit(limit=1)[0].reason
    now += 800
    assert door(fingers(100, 2)).json() == REJECT
    guards.unlock(stored_site, "ada")
    assert door(fingers(100, 2)).json()["accepted"]


def test_limits_and_bad_bodies_are_refused_and_no_field_is_a_path(start, stored_site, tmp_path):
    (tmp_path / "a.png").write_bytes(encoded(touch(100, 1)))
    client, key = start(max_body=1 << 20), bearer(stored_site, "door")
    for status, body in (
        (413, {"files": {"a": bytes(2 << 20)}}),
        (413, {"files": {"a": b"P5 9000 9000 255 "}}),
        (422, {"files": {"a": b"junk"}}),
        (422, {"files": {"a": (None, str(tmp_path / "a.png"))}}),
        (422, {"files": {"a": str(tmp_path / "a.png").encode()}}),
        (400, {"files": {f"s{number}": b"x" for number in range(13)}}),
        (415, {"json": {}}),
    ):
        assert client.post("/people/ada/verify", headers=key, **body).status_code == status
    assert start(max_requests=0).post("/identify", headers=key, files=files(fingers(100, 1))).status_code == 503


def test_killed_during_enrolments_it_keeps_everyone_acknowledged_and_nobody_by_half(site, tmp_path):
    key, acknowledged = bearer(site, "desk", "admin"), set()
    for round_ in range(2):
        with (
            serving("serve", tmp_path / "site") as (process, url),
            httpx.Client(base_url=url, headers=key, trust_env=False) as client,
        ):
            threading.Timer(1 + round_ / 7, process.kill).start()
            for number in range(1000):
                try:
                    client.post(f"/people/{round_}-{number}/enroll", files=files(fingers(200, 0))).raise_for_status()
                except httpx.TransportError:
                    break
                acknowledged.add(f"{round_}-{number}")
    assert acknowledged
    assert acknowledged <= {person.name for person in site.people()}
    assert {tuple(person.sources) for person in site.people()} == {SOURCES}


def test_tls_and_two_workers_with_a_quiet_log(site, tmp_path):
    import ipaddress

    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    private, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    builder = x509.CertificateBuilder(name, name, private.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(
        x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
    ).sign(private, hashes.SHA256())
    pem, both = serialization.Encoding.PEM, tmp_path / "both.pem"
    both.write_bytes(
        certificate.public_bytes(pem)
        + private.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    trust, key = ssl.create_default_context(cafile=both), bearer(site, "desk", "admin")
    options = "--tls-cert", both, "--tls-key", both, "--workers", 2
    with (
        (tmp_path / "log").open("w") as log,
        serving("serve", tmp_path / "site", *options, scheme="https", verify=trust, stdout=log, stderr=log) as (_, url),
    ):
        for number in range(1, 5):
            assert httpx.post(
                f"{url}/people/ada/verify",
                files=files(fingers(100, number)),
                headers=key,
                verify=trust,
                trust_env=False,
            ).json()["accepted"]
        assert '{decision="accept"} 4.0' in httpx.get(f"{url}/metrics", headers=key, verify=trust, trust_env=False).text
    assert not {key["Authorization"][7:], "/people/ada/verify"} & set((tmp_path / "log").read_text().split())


def test_schemathesis_finds_no_server_error(site, tmp_path):
    header = "Authorization: " + bearer(site, "desk", "admin")["Authorization"]
    with serving("serve", tmp_path / "site") as (_, url):
        options = (
            "--checks",
            "not_a_server_error",
            "--max-examples",
            "25",
            "--seed",
            "0",
            "--header",
            header,
            "--phases",
            "coverage,fuzzing",
        )
        done = subprocess.run(
            [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "passed" in done.stdout
