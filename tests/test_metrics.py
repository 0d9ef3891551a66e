import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from livefuse import read_scores
from livefuse.datasets.measuring import measure_table
from livefuse.errors import InputError
from livefuse.metrics import (
    Classes,
    Rate,
    Trials,
    a_dcf,
    d_prime,
    eer,
    epsc,
    equal_error,
    measure_liveness,
    measure_verification,
    threshold_for,
)

SCORES = st.lists(st.integers(0, 12).map(float), min_size=1, max_size=25).map(np.array)


def plain_gaps_and_means(genuine, attack):
    return [
        (abs(np.mean(genuine < at) - np.mean(attack >= at)), (np.mean(genuine < at) + np.mean(attack >= at)) / 2)
        for at in [*set(genuine) | set(attack), np.inf]
    ]


def test_a_table_small_enough_to_check_by_eye():
    score = [9, 8, 5, 2, np.nan, 6, 1, 1, 0, np.nan, 7, 5, 1, 0]
    truth, species = np.repeat([0, 1, 2], [5, 5, 4]), np.array([""] * 10 + ["latex", "latex", "glue", "glue"], object)
    trials = Trials(np.array(score), truth, species)
    found = measure_verification(trials, 5)  # a score of 5 is accepted
    counts = {
        key: (found[key].counts.count, found[key].counts.total)
        for key in ("frr", "fnmr", "gar", "far", "fmr", "sfar", "iapar")
    }
    assert counts == {
        "frr": (2, 5),
        "fnmr": (1, 4),
        "gar": (3, 5),
        "far": (1, 5),
        "fmr": (1, 4),
        "sfar": (2, 4),
        "iapar": (2, 2),
    }
    assert found["riapar"].value == 1.4
    assert found["hter"].value == pytest.approx((2 / 5 + 3 / 9) / 2)
    assert found["a_dcf"].value == pytest.approx((0.9 * 2 / 5 + 0.5 * 1 / 5 + 1.0 * 2 / 4) / 0.9)

    found = measure_liveness(trials, 5)
    assert {key: found[key].value for key in ("ferrlive", "ferrfake", "apcer", "apcer[glue]", "bpnrr", "bpcer10")} == {
        "ferrlive": 0.6,
        "ferrfake": 0.5,
        "apcer": 1,
        "apcer[glue]": 0,
        "bpnrr": 0.2,
        "bpcer10": 0.8,
    }


@given(SCORES, SCORES)
def test_eer_is_the_mean_where_the_rates_are_closest(genuine, attack):
    candidates = plain_gaps_and_means(genuine, attack)
    rate, threshold = equal_error(genuine=genuine, attack=attack)
    assert any(gap < min(candidates)[0] + 1e-12 and mean == pytest.approx(rate) for gap, mean in candidates)
    assert rate == pytest.approx((np.mean(genuine < threshold) + np.mean(attack >= threshold)) / 2)


@pytest.mark.parametrize("digits", [0, 9])
def test_eer_of_many_scores_equals_scikit_learns(digits):
    from sklearn.metrics import roc_curve

    truth = np.arange(700_000) % 7 == 0
    scores = np.random.default_rng(0).normal(3.0 * truth).round(digits)
    accepted, passed, _ = roc_curve(truth, scores, drop_intermediate=False)
    closest = np.abs(1 - passed - accepted).argmin()
    assert eer(genuine=scores[truth], attack=scores[~truth]) == pytest.approx(
        (1 - passed + accepted)[closest] / 2, abs=1e-9
    )


def test_ties_missing_scores_and_empty_classes_never_flatter():
    assert eer(genuine=np.ones(5), attack=np.ones(9)) == 0.5
    assert eer(genuine=np.array([np.nan, 2, 2, 2]), attack=np.array([0, 0, 0, 1.0])) == 0.25
    assert eer(genuine=np.full(3, np.nan), attack=np.full(3, np.nan)) == 1
    with pytest.raises(InputError, match="no genuine"):
        eer(genuine=np.zeros(0), attack=np.ones(3))


def test_d_prime_and_the_exact_interval_follow_their_definitions():
    assert d_prime(genuine=np.array([3.0, 5.0]), attack=np.array([-1.0, 1.0])) == 4
    for count in (0, 3, 50):
        assert Rate(count, 50).interval() == pytest.approx(tuple(stats.binomtest(count, 50).proportion_ci()))


def test_errors_that_one_person_makes_widen_the_interval():
    person = np.repeat([f"p{number}" for number in range(10)] * 2, 100).astype(object)
    truth = np.repeat([0, 1], 1000)
    score = np.where((truth == 0) & (person != "p0"), 1.0, -1.0)
    alone, grouped = (
        measure_verification(Trials(score, truth, person=own), 0)["frr"].interval for own in (None, person)
    )
    assert alone[1] < 0.13 < 0.25 < grouped[1]


def test_a_threshold_keeps_its_rate_on_new_attacks():
    random = np.random.default_rng(0)
    rates = [stats.norm.sf(threshold_for(0.05, attack=random.normal(size=199))) for _ in range(400)]
    assert 0.04 < np.mean(rates) <= 0.051


def test_epsc_moves_from_the_impostors_threshold_to_the_spoofs():
    random = np.random.default_rng(0)
    development, test = (Classes(*random.normal([[4], [0], [2]], size=(3, 40_000))) for _ in range(2))
    curve = epsc(development=development, test=test)
    assert curve.weighted_error[[0, -1]] == pytest.approx(stats.norm.sf([2, 1]), abs=0.005)
    assert curve.sfar[[0, -1]] == pytest.approx(stats.norm.sf([0, 1]), abs=0.015)
    assert a_dcf(Classes(*np.ones((3, 4)))) == 1


@pytest.mark.parametrize(("split", "expected"), [("dev", (13.87, 36.59, 0.07)), ("eval", (20.61, 38.73, 0.65))])
def test_published_asvspoof_errors_of_the_raw_sum(data, split, expected):
    attempts = read_scores(data / "scores" / "asvspoof2019" / f"{split}.csv").attempts()
    found = measure_verification(attempts.trials((attempts.match + attempts.liveness)[:, 0]), 0)
    assert [100 * found[key].value for key in ("eer", "eer_impostors", "seer")] == pytest.approx(expected, abs=0.011)


def test_bobs_stored_counts(data):
    found = measure_table(read_scores(data / "scores" / "bob" / "two-column.txt"))
    assert [found[key].counts for key in ("fmr", "fnmr", "far", "frr")] == [
        Rate(31, 495),
        Rate(28, 451),
        Rate(31, 521),
        Rate(56, 479),
    ]


@pytest.mark.parametrize(("threshold", "apcer", "bpcer"), [(6.86079, 4.9395, 38.16), (-0.148136, 16.8737, 15.5)])
def test_bobs_stored_attack_rates(data, threshold, apcer, bpcer):
    found = measure_table(read_scores(data / "scores" / "bob" / "pad.csv"), threshold=threshold)
    assert (100 * found["apcer"].value, 100 * found["bpcer"].value) == pytest.approx((apcer, bpcer), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "expected"), [("face-C", 4.45), ("face-G", 5.80), ("finger-left", 8.51), ("finger-right", 5.04)]
)
def test_nists_matrices(data, name, expected):
    assert 100 * measure_table(read_scores(data / "scores" / "nist-bssr1" / f"{name}.csv"))[
        "eer"
    ].value == pytest.approx(expected, abs=0.011)


def test_replay_attacks_two_files_joined(data):
    folder = data / "scores" / "replay-attack"
    table = read_scores(folder / "scores-eval-1", liveness=folder / "scores-eval-2")
    found = measure_table(table)
    assert (found["eer_impostors"].value, found["seer"].value) == pytest.approx((0, 0.285), abs=0.003)
    assert measure_table(table, "liveness")["eer"].value == pytest.approx(0.039, abs=0.002)
