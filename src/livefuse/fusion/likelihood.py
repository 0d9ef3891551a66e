"""The default rule: the likelihood ratio of "every sample is genuine" against "each is a stranger's or a spoof".

It is built from curves that never fall, so a better match or liveness score can never lower it. A spoof is taken to
match as well as its owner: how badly the spoofs in a table matched says little about the next attacker's.
"""

import numpy as np

from livefuse.arrays import Floats
from livefuse.fusion.adaptation import Samples, learn_evidence, log_ratio, person_keys
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.rule import Options, Parameters, Rule, Training
from livefuse.io.truth import Truth

FAILURE = 0.002  # the chance that a genuine sample scores like a stranger's, or like a spoof
LUCK = 1e-5  # and that one of those scores like a genuine sample
FOOLED = 0.005  # the chance that all of an attempt's spoofs look live
SPOOF_SHARE = 0.5, 0.9  # of a source's attacks: as in training, but never so few that spoofs are neglected


def _learn(training: Training, _options: Options) -> Parameters:
    spoofs, impostors = ((training.attempts.truth == truth).sum(0) for truth in (Truth.SPOOF, Truth.IMPOSTOR))
    parameters = {"spoof share": (spoofs / np.maximum(spoofs + impostors, 1)).clip(*SPOOF_SHARE)}
    for column, pool in enumerate(training.pools.values()):
        context = pool.quality, person_keys(pool.person)
        match, real = Samples(pool.match, *context), pool.truth != Truth.SPOOF
        learnt = {"stranger": learn_evidence(match[real], pool.truth[real] == Truth.GENUINE, of_liveness=False)}
        if pool.has_liveness:
            learnt["liveness"] = learn_evidence(Samples(pool.liveness, *context), real, of_liveness=True)
        elif pool.has(Truth.SPOOF):  # all that is left to tell a spoof by
            own = pool.truth != Truth.IMPOSTOR
            learnt["match"] = learn_evidence(match[own], real[own], of_liveness=True)
        parameters |= {
            f"{column}/{kind}/{name}": array for kind, evidence in learnt.items() for name, array in evidence.items()
        }
    return parameters


def _fuse(attempts: Attempts, parameters: Parameters, _options: Options) -> Floats:
    """Each term is how much likelier a source's scores are under an attack than from the owner."""
    people = person_keys(attempts.person) if any(name.endswith("/people") for name in parameters) else None
    judged, fooled, strangers = np.ones((3, len(attempts)))
    knows_spoofs = False
    for column, share in enumerate(parameters["spoof share"]):
        quality = None if attempts.quality is None else attempts.quality[:, column]
        odds = {}
        for kind, scores in (("stranger", attempts.match), ("match", attempts.match), ("liveness", attempts.liveness)):
            prefix = f"{column}/{kind}/"
            if evidence := {
                name.removeprefix(prefix): own for name, own in parameters.items() if name.startswith(prefix)
            }:
                odds[kind] = np.exp(-log_ratio(Samples(scores[:, column], quality, people), evidence, _heavy_tailed))
        stranger = odds.pop("stranger")
        knows_spoofs |= bool(odds)
        judged *= (1 - share) * stranger + share * next(iter(odds.values()), 1)
        fooled *= (1 - share) * stranger + share
        strangers *= stranger
    attack = (1 - FOOLED) * judged + FOOLED * fooled if knows_spoofs else strangers
    return np.asarray(-np.log(attack.clip(1e-300)))


def _heavy_tailed(curve: Floats) -> Floats:
    """Mix a little of each class into the other, so that no single score is ever conclusive."""
    ratio = np.exp(curve[1].clip(-50, 50))
    return np.stack([curve[0], np.log(((1 - FAILURE) * ratio + FAILURE) / (LUCK * ratio + 1 - LUCK))])


LIKELIHOOD_RATIO = Rule(
    "The likelihood ratio of all genuine against any mix of strangers and spoofs", _fuse, _learn, "raw", even_odds=0
)
