import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import BLANK, as_table, encoded, fingers, made_up_attempts, rows, saved, touch
from safetensors import safe_open

from livefuse.descriptors import bsif
from livefuse.ridges.outline import block_crop


def test_the_demo_shows_the_four_attempts_and_each_command_can_be_repeated(cli):
    shown = cli("demo", "--out", "my demo").out
    assert "generated" in shown.splitlines()[0]
    assert re.findall(r"^(accept|reject) ada", shown, re.MULTILINE) == ["accept", "reject", "reject", "reject"]
    assert "generated" in Path("my demo/report.html").read_text()
    Path("my demo/site").rename("first site")
    for command, status in zip(
        re.findall(r"^\$ livefuse (.*)", shown, re.MULTILINE), [0] * 5 + [1] * 3 + [0], strict=True
    ):
        cli(*shlex.split(command), status=status)


def test_training_scoring_and_evaluating(cli, captures, tmp_path):
    cli("liveness", "train", captures, "-o", "model", "--method", "bsif", "--set", "bits=8", "--sensor", "desk")
    with safe_open("model", "np") as model:
        stored = json.loads(model.metadata()["livefuse"])
    assert {key: stored[key] for key in ("version", "method", "sensor", "dpi", "live")} == {
        "version": 1,
        "method": "bsif",
        "sensor": "desk",
        "dpi": 500,
        "live": 32,
    }
    (tmp_path / "new").mkdir()
    saved(tmp_path / "new", {"a": touch(50), "b": touch(50, 0, "latex"), "c": BLANK})
    Path("new/d.png").write_text("not a picture")
    done = cli("liveness", "score", "model", "new", "--format", "csv", "--explain", "why")
    assert done.out.startswith("file,liveness,verdict,reason\n")
    assert [(row["verdict"], bool(row["liveness"])) for row in rows(done.out)] == [
        ("live", True),
        ("spoof", True),
        ("unusable", False),
        ("unusable", False),
    ]
    assert "2 of 4" in done.err
    assert len(list(Path("why").glob("*.png"))) == 2
    assert (
        json.loads(cli("liveness", "evaluate", "model", captures, "--format", "json", "--report", "r.html").out)["ace"]
        == 0
    )


def test_own_filters_and_exported_features(cli, captures):
    cli("filters", captures / "live", "-o", "banks", "--size", 5, "--bits", 6)
    cli("liveness", "train", captures, "-o", "model", "--method", "bsif", "--filters", "banks", "--set", "bits=6")
    Path("a.png").write_bytes(encoded(touch(50)))
    assert "live" in cli("liveness", "score", "model", "a.png").out.split()
    cli("features", "a.png", "-o", "vectors.parquet")
    np.testing.assert_allclose(pl.read_parquet("vectors.parquet").row(0)[1:], bsif(block_crop(touch(50))), rtol=1e-6)


def test_matching_two_and_many(cli, tmp_path):
    saved(tmp_path, {"1_0": touch(1), "1_1": touch(1, 1), "2_0": touch(2), "blank": BLANK})
    assert (
        rows(cli("match", "1_0.png", "1_1.png", "--format", "csv", "--plot", ".pairs.png").out)[0]["decision"]
        == "accept"
    )
    assert Path(".pairs.png").read_bytes().startswith(b"\x89PNG")
    cli("match", "1_0.png", "2_0.png", status=1)
    assert "blank.png: blank" in cli("match", "1_0.png", "blank.png", status=2).err
    pairs = rows(cli("match", ".", "--format", "csv").out)
    assert list(pairs[0]) == ["reference", "probe", "score", "decision"]
    assert [(row["decision"], bool(row["score"])) for row in pairs[:3]] == [
        ("accept", True),
        ("reject", True),
        ("reject", False),
    ]
    cli("extract", "1_0.png", "-o", "1.iso")
    cli("match", "1.iso", "1_1.png")


def test_livdets_two_contracts(cli, detector_file, tmp_path):
    saved(tmp_path, {"enrolled": touch(50), "live": touch(50, 1), "fake": touch(50, 1, "latex"), "other": touch(51)})
    Path("probes").write_text("live.png\r\nfake.png\r\nother.png\r\nabsent.png\r\n")
    Path("templates").write_text("enrolled.png\n" * 4)
    cli("livdet", 1, "probes", "alone", "--models", detector_file)
    cli("livdet", 1, "templates", "probes", "liveness", "integrated", "--models", detector_file)
    alone, liveness, integrated = (np.loadtxt(name, int) for name in ("alone", "liveness", "integrated"))
    assert alone.tolist() == liveness.tolist()
    assert ((alone >= 50).tolist(), (integrated >= 50).tolist(), integrated[-1]) == (
        [True, False, True, False],
        [True, False, False, False],
        -1000,
    )


def test_a_sites_life(cli, detector_file, tmp_path):
    enrolled, probes = saved(tmp_path, fingers(100, 0), "0"), saved(tmp_path, fingers(100, 1), "1")
    assert "--no-liveness" in cli("init", "lobby", status=2).err
    cli("init", "lobby", "--finger-detector", detector_file)
    cli("enroll", "lobby", "=ada", *saved(tmp_path, fingers(100, 0, "latex"), "fake"), status=1)
    cli("enroll", "lobby", "=ada", *enrolled)
    answer = json.loads(
        cli("verify", "lobby", "=ada", *probes, "--format", "json", "--record", "t.csv", "--truth", "genuine").out
    )
    assert (answer["decision"], answer["sources"]["right-ring"]["part"]) == ("accept", "supports")
    assert cli("verify", "lobby", "=ada", *probes[:2], status=1).out.startswith("retry =ada: right-ring")
    assert (
        json.loads(cli("configure", "lobby", "--require", 2, "--fmr", "0.01%", "--format", "json").out)["fmr"] == 0.0001
    )
    assert cli("identify", "lobby", *probes[:2]).out.startswith("accept =ada")
    assert "too small" in cli("calibrate", "lobby", "t.csv").err
    assert rows(cli("people", "lobby", "--format", "csv").out)[0]["person"] == "'=ada"  # no spreadsheet will run it
    cli("rotate-key", "lobby")
    cli("forget", "lobby", "=ada")
    assert "not enrolled" in cli("verify", "lobby", "=ada", *probes, status=2).err
    assert [row["outcome"] for row in rows(cli("audit", "lobby", "--limit", 2, "--format", "csv").out)] == [
        "reject",
        "done",
    ]


def test_fusion_from_a_table_to_a_report(cli):
    Path("train.csv").write_text(as_table(made_up_attempts(0)))
    Path("<b>.csv").write_text(as_table(made_up_attempts(1)).replace(",a,", ",<i>a,"))
    Path("test.csv").write_text(as_table(made_up_attempts(1)))
    assert "too small" in cli("fusion", "train", "train.csv", "-o", "model").err
    applied = cli("fusion", "apply", "model", "test.csv", "--format", "csv").out
    assert applied.startswith("attempt,score,decision,truth\n0000,")
    Path("fused.csv").write_text(applied)
    found = json.loads(
        cli("fusion", "evaluate", "model", "test.csv", "--format", "json", "--report", "r.html", "--export", "out").out
    )
    assert (
        found["eer"]
        == json.loads(cli("metrics", "fused.csv", "--format", "json").out)["eer"]
        < found["plain_rules"]["sum"]["eer"]
    )
    assert found["gar"] == np.mean([row["decision"] == "accept" for row in rows(applied) if row["truth"] == "genuine"])
    assert {path.suffix for path in Path("out").iterdir()} == {".csv", ".tex", ".svg", ".pdf"}
    assert "<b>.csv: the rule fuses a, b, c" in cli("fusion", "apply", "model", "<b>.csv", status=2).err
    cli("metrics", "<b>.csv", "--dev", "train.csv", "--report", "r.html")
    assert not re.search("<b>|<i>|https?://", Path("r.html").read_text())


@pytest.mark.parametrize(
    "arguments",
    [
        "metrics absent.csv",
        "liveness score absent a.png",
        "verify absent ada a=b",
        "liveness train absent -o m",
        "match absent.png b.png",
    ],
)
def test_a_missing_file_is_one_line_that_names_it(cli, arguments):
    done = cli(*arguments.split(), status=2)
    assert (done.out, done.err.startswith("error: absent"), done.err.count("\n")) == ("", True, 1)


def test_help_and_verify_keep_clear_of_slow_imports(site, tmp_path):
    def imported(*arguments):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "livefuse", *arguments],
            capture_output=True,
            text=True,
            check=True,
        )
        return set(re.findall(r"\| +(\w+)", done.stderr))

    assert "numpy" not in imported("--help")
    modules = imported("verify", tmp_path / "site", "ada", *saved(tmp_path, fingers(100, 1)))
    assert "numba" in modules
    assert not modules & {"sklearn", "alembic", "polars", "matplotlib"}
