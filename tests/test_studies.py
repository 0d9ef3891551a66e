import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from helpers import as_table, free_port, made_up_attempts, rows, touch
from scipy import stats

from livefuse import read_scores
from livefuse.io.images import find_images
from livefuse.matching import match_all
from livefuse.metrics import eer
from livefuse.parallel import cluster, parallel_map, reporter
from livefuse.studies import feature_cache
from livefuse.studies.liveness import find_sensors, plan_runs
from livefuse.studies.partial_spoofing import partial_spoofing
from livefuse.studies.populations import from_captures, from_table
from livefuse.traits import open_trait


@pytest.fixture
def table(tmp_path):
    (tmp_path / "scores.csv").write_text(as_table(made_up_attempts(0, 600, 5)))
    return tmp_path / "scores.csv"


@pytest.fixture
def livdet(captures, tmp_path):
    for path in find_images(captures):
        for sensor in ("One", "Two"):
            split = f"Training/{sensor}Train" if path.name < "5" else f"Testing/{sensor}Test"
            target = tmp_path / "set" / split / path.relative_to(captures)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)
    return tmp_path / "set"


def test_the_sum_rules_errors_are_those_that_theory_gives(table):
    study = partial_spoofing(from_table(read_scores(table)), rules=["sum", "llr"], attempts=4000)
    # Each of the five unit normals lies 5 below the owner's for a stranger and 0.5 for a spoof.
    expected = [stats.norm.sf((5 * (5 - m) + 0.5 * m) / np.sqrt(5) / 2) for m in range(6)]
    assert [figure.value for figure in study.outcomes["sum"].eer] == pytest.approx(expected, abs=0.03)
    assert study.outcomes["llr"].mean_seer < 0.005


def test_training_and_test_share_nobody_and_noise_reaches_its_accuracy(captures):
    from livefuse.datasets.captures import read_captures

    population, random = from_captures([read_captures(captures)], open_trait("finger"), "wld"), np.random.default_rng(0)
    first, second = ({*half.claimed, *half.presenter} for half in population.halves(random))
    assert (len(first), len(second), first & second) == (4, 4, set())
    noisy = population.blurred_to(0.85, random).pool
    assert eer(genuine=noisy.live, attack=noisy.fake) == pytest.approx(0.15, abs=0.01)


def test_the_fusion_study_gives_the_papers_tables(cli, table):
    tables = json.loads(
        cli("study", "partial-spoofing", table, "--attempts", 200, "--report", "r.html", "--format", "json").out
    )["tables"]
    by_rule = {row["Rule"]: row for row in tables["EER and SEER (Table 3)"]}
    assert by_rule["1-median (published)"]["m = 5"] == pytest.approx(0.0181)
    assert {"llr", "poh", "1-median, tuned"} <= set(by_rule)
    assert all(f"Figure {number}" in Path("r.html").read_text() for number in (5, 6, 7, 8))


def test_protocols_keep_the_unseen_unseen(livdet):
    sensors = find_sensors([livdet])
    assert [(own.name, int(own.is_test.sum())) for own in sensors] == [("set One", 24), ("set Two", 24)]
    assert [run.label for run in plan_runs(sensors, "sensors")] == ["set One to set Two", "set Two to set One"]
    for protocol, field in (("species", "species"), ("people", "finger"), ("both", "finger")):
        for run in plan_runs(sensors, protocol):
            train, test = (
                {getattr(own, field) for own in np.array(run.trained_on.captures)[side]} - {""}
                for side in (run.train, run.test)
            )
            assert train
            assert test
            assert not train & test


def test_a_liveness_study_resumes_from_its_cache(cli, livdet, monkeypatch):
    command = "study", "liveness", livdet, "--method", "wld,pores", "--format", "csv", "--report", "r.html"
    first = cli(*command).out
    assert [float(row["set One"]) for row in rows(first)] == [0, 0]
    monkeypatch.setattr(feature_cache, "measure_all", None)
    assert cli(*command).out == first


def test_the_bsif_study(cli, livdet):
    done = cli(
        "study",
        "bsif",
        livdet,
        "--size",
        3,
        "--bits",
        5,
        "--bits",
        6,
        "--filters",
        "photographs,fingerprints",
        "--report",
        "r.html",
        "--format",
        "json",
    )
    assert json.loads(done.out)["tables"]["Mean ACE, filters from fingerprints"] == [
        {"Window": "3x3", "5 bits": pytest.approx(0, abs=0.1), "6 bits": pytest.approx(0, abs=0.1)}
    ]


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed():
    samples, reader = [touch(finger, number) for finger in range(12) for number in range(2)] * 3, open_trait("finger")
    expected, port = match_all(samples, reader)[0], free_port()
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:

        def start(program, *arguments):
            process = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *local],
                    stderr=subprocess.DEVNULL,
                )
            )
            stack.callback(process.kill)
            return process

        def kill_one_midway(results, _job, total):
            for done, result in enumerate(results):
                if done == total // 10:
                    workers[0].kill()
                yield result

        start("scheduler", "--port", str(port))
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        stack.enter_context(cluster(address))
        for _ in range(100):
            if set(parallel_map(lambda _: os.getpid(), range(8), "Waiting")) == {worker.pid for worker in workers}:
                break
            time.sleep(0.2)
        else:
            pytest.fail("the work did not reach both workers")
        stack.callback(reporter.reset, reporter.set(kill_one_midway))
        np.testing.assert_array_equal(match_all(samples, reader)[0], expected)
        assert workers[0].poll() is not None
