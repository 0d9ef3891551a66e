import os

# The tests run in several processes, so each keeps to one BLAS thread. None of them may need a model hub.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["HF_HUB_OFFLINE"] = "1"
for variable in ("LIVEFUSE_FACE_ENGINE", "LIVEFUSE_FACE_MODELS", "LIVEFUSE_KEY_FILE"):
    os.environ.pop(variable, None)

import importlib.util
import itertools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import fingers
from hypothesis import settings

from livefuse import Detector, Site
from livefuse.cli import main
from livefuse.datasets.generated import write_captures

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def folder_from(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data():
    return folder_from("LIVEFUSE_DATA")


@pytest.fixture(scope="session")
def research():
    return folder_from("LIVEFUSE_RESEARCH_DATA")


@pytest.fixture(scope="session")
def captures(tmp_path_factory):
    return write_captures(tmp_path_factory.mktemp("captures"), fingers=8)


@pytest.fixture(scope="session")
def detector(captures):
    return Detector.train(captures)


@pytest.fixture(scope="session")
def detector_file(detector, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "detector.safetensors"
    detector.save(path)
    return path


@pytest.fixture(scope="session")
def dlib_models():
    """The package cannot be imported, but its files can be found."""
    return Path(importlib.util.find_spec("face_recognition_models").origin).parent / "models"


class Postgres(NamedTuple):
    folder: Path
    run: object

    def control(self, action):
        self.run("pg_ctl", action, "-w", "-D", "data", "-l", "log", "-o", f"-k {self.folder} -h ''")

    def new_database(self, counter=itertools.count()):  # noqa: B008
        name = f"site{next(counter)}"
        self.run("createdb", "-h", self.folder, "-U", "livefuse", name)
        return f"postgresql://livefuse@/{name}?host={self.folder}"


@pytest.fixture(scope="session")
def postgres():
    """A server of its own, on a socket in a temporary folder."""
    initdb = next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None) or shutil.which("initdb")
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [Path(initdb).parent / program, *arguments],
                cwd=folder,
                user=user,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        run("initdb", "-D", "data", "-U", "livefuse", "-A", "trust", "-E", "UTF8", "--no-sync")
        server = Postgres(Path(folder), run)
        server.control("start")
        yield server
        server.control("stop")


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    """Where a site may be made, on each database."""
    if request.param == "sqlite":
        return {"location": str(tmp_path / "site"), "key_file": None}
    return {"location": request.getfixturevalue("postgres").new_database(), "key_file": str(tmp_path / "site.key")}


@pytest.fixture
def stored_site(place, detector):
    with Site.create(**place, finger_detector=detector) as site:
        site.enroll("ada", fingers(100, 0))
        yield site


@pytest.fixture
def site(tmp_path, detector):
    with Site.create(tmp_path / "site", finger_detector=detector) as site:
        site.enroll("ada", fingers(100, 0))
        yield site


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in a fresh folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["livefuse", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        finished = Finished(stopped.value.code, *capsys.readouterr())
        assert "Traceback" not in finished.err, finished.err
        assert finished.status == status, finished.err
        return finished

    return run
