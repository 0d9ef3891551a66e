import numpy as np
import pytest
from helpers import BLANK, SOURCES, encoded, fingers, touch

from livefuse import Attempts, Site
from livefuse.errors import InputError, RefusedSampleError, SiteError, UnknownPersonError, UnknownSourceError
from livefuse.fusion import RULES
from livefuse.site.calibration import record_attempt
from livefuse.site.policy import Mix


def attack(spoofs, count=3, species="latex"):
    return fingers(200, 1, count=count) | fingers(100, 1, species, spoofs)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_owner_gets_in_and_strangers_and_copies_do_not(site, count):
    site.enroll("bo", fingers(100, 0, count=count))
    assert site.verify("bo", fingers(100, 1, count=count)).accepted
    for spoofs in range(count + 1):
        decision = site.verify("bo", attack(spoofs, count))
        assert (decision.outcome, bool(decision)) == ("reject", False)
        assert [own.part for own in decision.sources.values()] == ["spoof"] * spoofs + ["no match"] * (count - spoofs)


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_guards_a_site(site, rule):
    site.configure(rule=rule)
    assert not any(site.verify("ada", attack(spoofs)) for spoofs in range(4))
    assert site.verify("ada", fingers(100, 1)) or site.policies()[Mix(3, 0)].frr > 0.3


def test_one_good_sample_does_not_carry_a_spoof_and_a_stranger(site):
    assert not site.verify("ada", attack(1) | {"right-middle": touch(101, 1)})


def test_liveness_is_never_dropped_in_silence(site, tmp_path):
    with pytest.raises(SiteError, match="needs a liveness detector"):
        Site.create(tmp_path / "bare")
    assert not (tmp_path / "bare").exists()
    with pytest.raises(SiteError, match="no face detector"):
        site.enroll("ada", {"face": BLANK})
    site.configure(liveness=False)
    decision = site.verify("ada", attack(3))
    assert decision.accepted
    assert "liveness was not checked" in decision.to_dict()["reason"]
    assert not site.verify("ada", attack(0))


def test_a_missing_or_unusable_sample_is_a_retry_that_names_it(site):
    for samples, reason in (
        (fingers(100, 1, count=2), "no sample"),
        (fingers(100, 1) | {"right-ring": BLANK}, "blank"),
    ):
        decision = site.verify("ada", samples)
        assert decision.outcome == "retry"
        assert decision.reason.startswith(f"right-ring: {reason}")


def test_any_two_will_do_at_a_threshold_that_allows_for_the_choice(site):
    site.enroll("two", fingers(100, 0, count=2))
    site.enroll("one", fingers(100, 0, count=1))
    site.configure(require=2)
    chosen, fixed = (site.verify(person, fingers(100, 1, count=2)) for person in ("ada", "two"))
    assert chosen.accepted
    assert chosen.threshold > fixed.threshold
    assert site.verify("ada", fingers(100, 1) | {"right-index": BLANK}).accepted
    assert {site.verify(person, fingers(100, 1, count=1)).outcome for person in ("ada", "one")} == {"retry"}


@pytest.mark.parametrize(("rule", "require", "fmr"), [("sum", 0, 0.01), ("sum", 0, 0.001), ("llr", 1, 0.01)])
def test_strangers_who_score_as_the_scale_says_stay_within_the_rate(site, rule, require, fmr):
    site.configure(liveness=False, rule=rule, require=require, fmr=fmr)
    match, accepted = -10 * np.log10(np.random.default_rng(0).random((200_000, 3))), False
    for chosen in [[0, 1, 2]] + [[0], [1], [2], [0, 1], [0, 2], [1, 2]] * require:
        policy = site.configuration().known_policy(Mix(3, 0), Mix(len(chosen), 0))
        if policy is None:
            site.verify("ada", fingers(100, 1, count=len(chosen)))
            policy = site.configuration().known_policy(Mix(3, 0), Mix(len(chosen), 0))
        accepted |= policy.score(Attempts.of(match=match[:, chosen], sources=policy.rule.sources)) >= policy.threshold
    assert 0 < accepted.mean() <= fmr


def test_a_loose_rate_never_lets_in_what_is_likelier_an_attack(site):
    site.configure(fmr=0.05, iapar=0.2)
    assert site.verify("ada", fingers(100, 1)).threshold >= 0


def test_replays_are_rejected_however_they_are_encoded(site):
    for samples in (
        fingers(100, 1) | {"right-ring": encoded(touch(102, 0), "BMP")},
        fingers(100, 1) | {"right-ring": touch(100, 1)},
    ):
        decision = site.verify("ada", samples)
        assert (decision.outcome, decision.sources["right-ring"].part) == ("reject", "replay")


def test_enrolment_refuses_and_then_stores_nothing(site):
    for wrong, message in (
        (touch(201, 0, "latex"), "looks like a spoof.*--attended"),
        (BLANK, "unusable"),
        (touch(200), "same picture"),
        (touch(200, 1), "same finger"),
        (touch(201)[20:116, 90:186], "too poor"),
    ):
        with pytest.raises(RefusedSampleError, match=message):
            site.enroll("bo", {"left": touch(200), "right": wrong})
    assert [person.name for person in site.people()] == ["ada"]
    assert site.enroll("bo", {"right": touch(201, 0, "latex")}, attended=True).sources == ("right",)


def test_a_person_is_extended_and_never_overwritten_in_silence(site):
    with pytest.raises(SiteError, match="already has right-index"):
        site.enroll("ada", fingers(200, 0, count=1))
    site.enroll("ada", {"Left Thumb": touch(300)})
    site.enroll("ada", {"left-thumb": touch(300, 2)}, existing="add")
    site.enroll("ada", fingers(200, 0, count=1), existing="replace")
    assert site.people()[0].sources == {"left-thumb": 2, **dict.fromkeys(SOURCES, 1)}
    decision = site.verify("ada", fingers(100, 1) | {"left-thumb": touch(300, 1)})
    assert [source for source, own in decision.sources.items() if own.part != "supports"] == ["right-index"]


def test_mistakes_are_errors_and_not_decisions(site):
    for person, samples, error in (
        ("bo", fingers(100, 1), UnknownPersonError),
        ("ada", {"thumb": touch(1)}, UnknownSourceError),
        ("ada", {}, InputError),
        ("", fingers(100, 1), InputError),
    ):
        with pytest.raises(error):
            site.verify(person, samples)
    for settings in ({"fmr": 5}, {"iapar": float("nan")}, {"rule": "best"}, {"dpi": 72}, {"colour": "red"}):
        with pytest.raises(InputError):
            site.configure(**settings)


def test_identify_names_only_a_live_enrolled_person_and_is_stricter_than_verify(site):
    for first in range(300, 324, 3):
        site.enroll(f"p{first}", fingers(first, 0, count=1))
    assert site.identify(fingers(100, 1)).person == "ada"
    assert site.identify({"finger": touch(309, 1)}).person == "p309"
    for samples, outcome in (
        (attack(0), "reject"),
        (attack(3), "reject"),
        (fingers(100, 1, count=1), "retry"),
        ({"finger": BLANK}, "retry"),
    ):
        decision = site.identify(samples)
        assert (decision.outcome, decision.person) == (outcome, None)
    site.enroll("twin", fingers(309, 2, count=1))
    assert "more than one person" in site.identify(fingers(309, 1, count=1)).reason

    def lowest_match(crowd):
        with site.storage.changing() as store:
            policy = site.configuration().policy(store, Mix(1, 0), Mix(1, 0), crowd)
        scores = policy.score(Attempts.of(match=np.arange(150), liveness=np.ones(150), sources=policy.rule.sources))
        return np.argmax(scores >= policy.threshold)

    assert 30 <= lowest_match(1) < 40
    assert 70 <= lowest_match(10_000) < 85


def test_recorded_attempts_calibrate_a_site(site, tmp_path):
    table = tmp_path / "scores.csv"
    for samples, truth in (
        (fingers(100, 1), "genuine"),
        (attack(0), "impostor"),
        (attack(1), dict(zip(SOURCES, ["spoof", "impostor", "impostor"], strict=True))),
    ):
        record_attempt(table, site.verify("ada", samples), truth, "latex")
    assert all("too small" in note for note in site.calibrate(table))
    assert site.verify("ada", fingers(100, 2))
    assert not site.verify("ada", attack(3))

    # At this site, strangers turn out to score as high as this owner does.
    random, truths = np.random.default_rng(0), {"genuine": 400, "impostor": 200}
    table.write_text(
        "match,liveness,truth\n"
        + "".join(
            f"{random.normal(mean, 20):.1f},0.99,{truth}\n" for truth, mean in truths.items() for _ in range(3000)
        )
    )
    site.calibrate(table)
    assert not site.verify("ada", fingers(100, 2))
