import numpy as np
import polars as pl
import pytest

from livefuse import read_scores
from livefuse.datasets.measuring import measure_table
from livefuse.errors import InputError

CLEAN = """\
attempt,source,match,liveness,truth
007,face,0.5,0.75,genuine
007,thumb,12,,genuine
7,face,-1.25,0.5,impostor
7,thumb,30,0.25,spoof
"""
MATCH, LIVENESS = [[0.5, 12], [-1.25, 30]], [[0.75, np.nan], [0.5, 0.25]]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        for name, content in {
            "table": text,
            **{name: options[name] for name in ("liveness", "impostors") if name in options},
        }.items():
            (tmp_path / f"{name}.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
            options[name] = tmp_path / f"{name}.csv"
        return read_scores(**options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n\n,,,,\n"),
        "Match scores, exported today\n\n" + CLEAN,
        CLEAN.replace(",,", ",NA,")
        .replace("genuine", "Bona fide")
        .replace("spoof", "fake")
        .replace("impostor", "imposter"),
        "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in CLEAN.splitlines()),
        CLEAN.replace("\n", ",\n"),
        "attempt,face_match,face_liveness,face_truth,Thumb match score,liveness_thumb,thumb_truth\n"
        "007,0.5,0.75,live,12,,live\n7,-1.25,0.5,impostor,30,0.25,attack",
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_ones_attempts(read, text):
    attempts = read(text).attempts()
    assert (attempts.sources, attempts.name.tolist(), attempts.truth.tolist()) == (
        ("face", "thumb"),
        ["007", "7"],
        [[0, 0], [1, 2]],
    )
    np.testing.assert_array_equal([attempts.match, attempts.liveness], [MATCH, LIVENESS])


def test_parquet(read, tmp_path):
    pl.read_csv(CLEAN.encode(), schema_overrides={"attempt": pl.String}).write_parquet(tmp_path / "table.parquet")
    np.testing.assert_array_equal(read_scores(tmp_path / "table.parquet").attempts().liveness, LIVENESS)


def test_a_vendors_names_directions_and_failure_codes(read):
    text = "Id;Cam;PAD;Tip\n1;0,5;pass;-1\n2;2;FAIL;7\n"
    columns = {"attempt": "Id", "face.match": "Cam", "face.liveness": "PAD", "finger.match": "Tip"}
    attempts = read(text, columns=columns, lower_is_better=["face.match"], failure_codes=[-1]).attempts()
    np.testing.assert_array_equal(
        [attempts.match, attempts.liveness], [[[-0.5, np.nan], [-2, 7]], [[1, np.nan], [0, np.nan]]]
    )


def test_liveness_in_another_file_is_joined_and_a_gap_is_a_failure(read):
    attempts = read("ref,score\na,1\nb,2\nc,3\n", liveness="ref,score\nc,0.3\na,0.1\n", key="ref").attempts()
    np.testing.assert_array_equal(attempts.liveness.ravel(), [0.1, np.nan, 0.3])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("score,truth\n9,genuine\n1,impostor\n2,impostor\n8,genuine\n", {}),
        ("1 9\n-1 1\n-1   2\n+1 8\n", {}),
        ("# comment\na a x 9\na b x 1\nb a y 2\nb b y 8\n", {}),
        ("a m a x 9\na m b x 1\nb m a y 2\nb m b y 8\n", {}),
        ("bio_ref_subject_id,probe_subject_id,score\na,a,9\na,b,1\nb,a,2\nb,b,8\n", {}),
        (",b,a\na,1,9\nb,8,2\n", {}),
        ("9\n8\n", {"impostors": "1\n2\n"}),
    ],
)
def test_the_other_layouts(read, text, options):
    genuine, impostor, _ = read(text, **options).trials("match").classes()
    assert (sorted(genuine), sorted(impostor)) == ([8, 9], [1, 2])


def test_a_matrix_without_ids_has_a_genuine_diagonal(read):
    assert read("9 1 2\n3 8 4\n5 6 7\n").trials("match").classes().genuine.tolist() == [9, 8, 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("30", "high"), "line 5: match 'high' is not a number"),
        (CLEAN.replace("spoof", "maybe"), "line 5: truth 'maybe' should be one of"),
        (CLEAN.replace("7,thumb,30", "7,face,30"), "line 5: source 'face' comes twice"),
        (CLEAN.replace("0.25,spoof", "0,25,spoof"), "line 5: .*past the last column"),
        ('score,truth\n"1,234",genuine\n5.5,impostor\n', "line 2: .* ambiguous"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("", "is empty"),
        ("score,truth\n", "has no rows"),
        ("similarity,kind\n1,a\n", "--column"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_the_place_and_cause(read, text, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read(text).attempts()


def test_distances_are_pointed_out_and_can_be_flipped(read):
    text = "score,truth\n" + "0.1,genuine\n0.9,impostor\n" * 20
    assert "--lower-is-better match" in measure_table(read(text)).notes[0]
    assert measure_table(read(text, lower_is_better=["score"]))["eer"].value == 0


def test_a_threshold_chosen_on_one_table_is_applied_to_another(read):
    development = read("score,truth\n10,genuine\n4,impostor\n")
    found = measure_table(read("score,truth\n6,genuine\n8,genuine\n0,impostor\n"), development=development, fmr=0.01)
    assert (found.threshold, found["frr"].value) == (7, 0.5)
    assert "too small to support FMR 1 %" in found.notes[0]
