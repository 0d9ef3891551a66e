"""A decision, for a terminal."""

from livefuse.report.sheets import Sheet, printable
from livefuse.site.decision import Decision


def decision_text(decision: Decision) -> str:
    headline = " ".join(filter(None, [decision.outcome, decision.person]))
    if decision.score is not None:
        headline += f" (score {decision.score:.2f}, threshold {decision.threshold:.2f})"
    rows = [
        (source, own.match, own.liveness, own.quality, own.weight, own.part) for source, own in decision.sources.items()
    ]
    title = printable(": ".join(filter(None, [headline, decision.explanation])))
    return Sheet(title, ("source", "match", "liveness", "quality", "weight", "part"), rows).to_text()
