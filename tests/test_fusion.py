from dataclasses import replace

import numpy as np
import pytest
from helpers import made_up_attempts
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize, stats

from livefuse import Attempts, Fusion, read_scores
from livefuse.errors import InputError
from livefuse.fusion import RULES, Options
from livefuse.fusion.calibration import calibrated, fit_calibration
from livefuse.fusion.convention import Convention
from livefuse.fusion.fixed import sharpened_liveness
from livefuse.fusion.geometric_median import geometric_median
from livefuse.fusion.median_filter import median_filter, one_median_filter
from livefuse.fusion.normalisation import NORMALISATIONS
from livefuse.metrics import eer

TRAIN, TEST = made_up_attempts(0, 1500), made_up_attempts(1, 3000)


@pytest.fixture(scope="module")
def default():
    return Fusion.train(TRAIN)


def error(fusion, attempts=TEST):
    scores = fusion.score(attempts)
    return eer(genuine=scores[attempts.verdict == 0], attack=scores[attempts.verdict > 0])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("sum", 0.5),
        ("product", 1 - 0.8 * 0.6 * 0.1),
        ("median", 0.4),
        ("min", 0.2),
        ("max", 0.9),
        ("reject", 0),
        ("fuzzy-product", (0.2 * 0.98 + 0.4 * 0.7 + 0.9) / 3),
    ],
)
def test_fixed_rules_by_hand(rule, expected):
    attempt = Attempts.of(match=[[0.2, 0.4, 0.9]], liveness=[[0.9, 0.5, 1]])
    assert RULES[rule].fuse(attempt, {}, Options())[0] == pytest.approx(expected)


def test_a_middling_match_counts_against_liveness():
    assert sharpened_liveness(match=np.array([0.05, 0.45, 0.95]), liveness=np.full(3, 0.5)) == pytest.approx(
        [0.975, 0.725, 0.975]
    )


@pytest.mark.parametrize(
    ("phi", "expected"), [("0", 0.2), ("0.16", 0.65 / 4), ("1", 0.33), ("1sigma", 0.65 / 4), ("0.1sigma", 0.2)]
)
def test_the_median_filter_runs_from_the_median_to_the_mean(phi, expected):
    assert median_filter(np.array([[0.1, 0.1, 0.2, 0.25, 1.0]]), Options(phi=phi))[0] == pytest.approx(expected)


def test_the_pooled_sigma_drops_a_lone_outlier_and_the_radial_one_does_not():
    attempt = Attempts.of(match=[[0, 0, 0, 0, 1]], liveness=[[1, 1, 1, 1, 0]])
    assert one_median_filter(attempt, Options(sigma="pooled")).tolist() == [[0, 1]]
    assert one_median_filter(attempt, Options(sigma="radial"))[0] == pytest.approx([0.2, 0.8])
    assert one_median_filter(Attempts.of(match=[[0, 1]], liveness=[[0, 1]]), Options(phi="0.1")).tolist() == [
        [0.5, 0.5]
    ]


@given(st.integers(1, 7).flatmap(lambda count: arrays(float, (2, count), elements=st.floats(0, 1, width=16))))
def test_no_point_is_nearer_to_all_than_the_geometric_median(points):
    def total(place):
        return np.hypot(*(points - np.reshape(place, (2, 1)))).sum()

    found = np.ravel(geometric_median(points[:1], points[1:]))
    rivals = (optimize.minimize(total, start, method="Nelder-Mead", tol=1e-10).fun for start in (points.mean(1), found))
    assert total(found) <= min(rivals) + 1e-7


def test_normalisations_follow_their_formulas():
    high, low = np.linspace(10, 30, 101), np.linspace(0, 10, 101)
    both = np.concatenate([high, low])
    z = (12 - both.mean()) / both.std()
    for name, expected in (("min-max", [0, (12 - 0.1) / 29.7, 1]), ("z-score", z), ("tanh", (1 + np.tanh(z)) / 2)):
        method = NORMALISATIONS[name]
        assert method.apply(
            np.array([-5, 12, 99] if name == "min-max" else 12), method.learn(high, low)
        ) == pytest.approx(expected)


def test_calibration_recovers_a_known_likelihood_ratio():
    random, at = np.random.default_rng(0), np.linspace(-1, 3, 9)
    curve = fit_calibration(positive=random.normal(2, 1, 5000), negative=random.normal(0, 1, 50_000))
    np.testing.assert_allclose(calibrated(at, curve), stats.norm.logpdf(at, 2) - stats.norm.logpdf(at), atol=0.35)


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_keeps_its_rates_survives_saving_and_loses_to_the_default(rule, default, tmp_path):
    Fusion.train(TRAIN, rule, fmr=0.01).save(tmp_path / "model")
    fusion = Fusion.load(tmp_path / "model")
    np.testing.assert_array_equal(fusion.score(TEST), Fusion.train(TRAIN, rule).score(TEST))
    accepted = [fusion.accepts(TEST)[(TEST.verdict > 0) & (TEST.spoofs == m)].mean() for m in range(4)]
    assert accepted[0] < 0.02
    assert max(accepted) < 0.07
    assert error(default) - 0.002 <= error(fusion) < 0.35
    assert not fusion.accepts(
        Attempts.of(
            match=[[9, 9, np.nan], [9, 9, 9], [9, np.inf, 9]],
            liveness=[[9, 9, 9], [9, np.nan, 9], [9, 9, 9]],
            sources="abc",
        )
    ).any()


@pytest.mark.parametrize(
    "options",
    [{"line": "svm"}, {"median": "coordinate"}, {"phi": "auto"}, *({"normalisation": name} for name in NORMALISATIONS)],
)
def test_the_one_median_filter_beats_the_sum_with_any_options(options):
    assert (
        error(Fusion.train(TRAIN[::3], "1-median", options=Options(**options))) < error(Fusion.train(TRAIN, "sum")) / 2
    )


@pytest.mark.parametrize("rule", ["llr", "1-median"])
def test_a_single_source_still_stops_spoofs(rule):
    test = made_up_attempts(1, sources=1)
    assert Fusion.train(made_up_attempts(0, sources=1), rule).accepts(test)[test.spoofs == 1].mean() < 0.08


@given(
    arrays(float, (2, 3), elements=st.floats(-9, 12) | st.floats(-1e300, 1e300)),
    arrays(float, (2, 3), elements=st.floats(0, 3) | st.floats(0, 1e9)),
)
def test_a_better_score_never_lowers_the_default(default, scores, gain):
    before, after = (
        default.score(Attempts.of(match=own[:1], liveness=own[1:], sources="abc"))[0] for own in (scores, scores + gain)
    )
    assert np.isfinite(before)
    assert after >= before - 1e-12


def test_the_default_forgives_one_failed_finger_more_than_three_doubtful_spoofs(default):
    one_failed, all_doubtful = default.score(
        Attempts.of(match=[[5, 5, -50], [5, 5, 5]], liveness=[[4, 4, 4], [0, 0, 0]], sources="abc")
    )
    assert one_failed > all_doubtful


def test_pass_or_fail_liveness_and_a_source_without_any():
    def untidy(attempts):
        return replace(attempts, liveness=np.where([True, True, False], attempts.liveness > 1.5, np.nan))

    fusion = Fusion.train(untidy(TRAIN))
    assert error(fusion, untidy(TEST)) < 0.06
    assert "pass or fail" in fusion.notes[0]
    assert "c has no liveness" in fusion.notes[2]


@pytest.mark.parametrize(
    "shape", [lambda scores: scores, lambda scores: scores > 1.5, lambda scores: 1 / (1 + np.exp(3 - 2 * scores))]
)
def test_without_spoof_rows_the_assumption_is_stated_and_spoofs_are_still_stopped(shape):
    train, test = (replace(own, liveness=1.0 * shape(own.liveness)) for own in (TRAIN[TRAIN.spoofs == 0], TEST))
    fusion = Fusion.train(train)
    assert any("no spoof rows. Assumed" in note for note in fusion.notes)
    assert fusion.accepts(test)[test.spoofs == 3].mean() < 0.1 < 0.85 < fusion.accepts(test)[test.verdict == 0].mean()


def test_too_little_data_and_distances_are_said():
    assert any("too small to support FMR 0.1 %" in note for note in Fusion.train(TRAIN[::50]).notes)
    with pytest.raises(InputError, match=r"--lower-is-better a\.match"):
        Fusion.train(replace(TRAIN, match=-TRAIN.match))


def test_a_model_remembers_how_its_vendor_scores(default):
    def distances(attempts):
        return replace(attempts, match=-attempts.match)

    convention = Convention(("match",), (99,))
    fusion = Fusion.from_model(Fusion.train(distances(TRAIN).following(convention)).to_model())
    for attempts in (distances(TEST), distances(TEST).following(convention)):
        np.testing.assert_array_equal(fusion.score(attempts), default.score(TEST))
    assert np.isnan(fusion.score(Attempts.of(match=[[-9, -9, -9]], liveness=[[9, 9, 99]], sources="abc"))).all()


def test_quality_and_people_are_used_only_where_they_help():
    def attempts(seed, people, quality):
        random, base = np.random.default_rng(seed), made_up_attempts(seed, 3000, 1)
        who, poor = random.integers(20, size=len(base)), random.random((len(base), 1)) < 0.3
        match = base.match + people * (who[:, None] - 10) / 4 - quality * 3 * poor
        return replace(
            base, match=match, person=who.astype(str).astype(object), quality=1 - poor + random.random(poor.shape) / 9
        )

    for people, quality in ((1, 0), (0, 1)):
        train, test = attempts(0, people, quality), attempts(1, people, quality)
        test = test[test.spoofs == 0]
        assert error(Fusion.train(train), test) < 0.7 * error(
            Fusion.train(replace(train, person=None, quality=None)), test
        )
    assert not any(name.endswith("people") for name in Fusion.train(attempts(0, 0, 0)).rule.parameters)


def test_the_default_beats_the_published_calibrated_sum_on_asvspoof(data):
    development, evaluation = (
        read_scores(data / "scores" / "asvspoof2019" / f"{split}.csv").attempts() for split in ("dev", "eval")
    )
    found = error(Fusion.train(development), evaluation)
    assert found < 0.0278
    assert found == pytest.approx(0.0142, abs=0.001)  # the published non-linear likelihood ratio
