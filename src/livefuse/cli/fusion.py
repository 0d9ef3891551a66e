"""Commands on score tables."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from livefuse.cli.commands import command, group
from livefuse.cli.options import Fmr, FormatOption, Iapar, ModelOut, ReportOptions, RuleOptions, TableOptions, given
from livefuse.cli.output import Format, emit, emit_frame, say
from livefuse.report.sheets import Percent

app = group("Fuse any vendor's match and liveness scores.")
ModelIn = Annotated[Path, Argument(metavar="MODEL")]
Table = Annotated[Path, Argument(metavar="TABLE", help="attempt,source,match,liveness,truth, or another layout.")]


@command(app)
def train(
    table: Table,
    output: ModelOut,
    options: RuleOptions,
    layout: TableOptions,
    rule: Annotated[str, Option(metavar="NAME", help="See livefuse fusion rules.")] = "llr",
    fmr: Fmr = None,
    iapar: Iapar = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Learn a rule, and a threshold for FMR 0.1 % and IAPAR 5 % or the rates that you give."""
    from livefuse.errors import about
    from livefuse.fusion import Fusion, Options

    attempts = layout.read(table).attempts()
    with about(table):
        fusion = Fusion.train(attempts, rule, options=Options(**given(**vars(options))), **given(fmr=fmr, iapar=iapar))
    fusion.save(output)
    row = {
        "rule": rule,
        "sources": " ".join(attempts.sources),
        "attempts": len(attempts),
        "threshold": fusion.threshold,
    }
    rates = {"fmr": fusion.fmr, "iapar": fusion.iapar}
    document = (
        row | rates | {"sources": attempts.sources, "options": asdict(fusion.rule.options), "notes": fusion.notes}
    )
    emit(
        form,
        [row | {name: Percent(rate) if form is Format.TABLE else rate for name, rate in rates.items()}],
        document=document,
    )
    say(*fusion.notes, *[f"Cross-validation chose phi = {fusion.rule.options.phi}."] * (options.phi == "auto"))


@command(app)
def apply(model: ModelIn, table: Table, layout: TableOptions, form: FormatOption = Format.TABLE) -> None:
    """Give each attempt a score and a decision."""
    import numpy as np
    import polars as pl

    from livefuse.errors import about
    from livefuse.fusion import Fusion
    from livefuse.io.truth import Truth

    fusion, attempts = Fusion.load(model), layout.read(table).attempts()
    with about(table):
        scores = fusion.score(attempts)
    frame = pl.DataFrame(
        {
            "attempt": pl.Series(np.arange(1, len(scores) + 1) if attempts.name is None else attempts.name),
            "score": scores,
        }
    )
    frame = frame.with_columns(
        decision=pl.Series(["reject", "accept"]).gather((scores >= fusion.threshold).astype(int))
    )
    if (attempts.verdict != Truth.UNKNOWN).any():
        words = pl.Series([None if truth is Truth.UNKNOWN else str(truth) for truth in Truth])
        frame = frame.with_columns(truth=words.gather(attempts.verdict - Truth.UNKNOWN))
    emit_frame(form, frame)
    if failed := int(np.isnan(scores).sum()):
        say(f"{failed:,} of {len(scores):,} attempts lack a score that the model needs, and were rejected.")


@command(app)
def evaluate(model: ModelIn, table: Table, layout: TableOptions, out: ReportOptions) -> None:
    """The rates for each number of spoofs at the stored threshold, beside the plain rules."""
    from livefuse.errors import about
    from livefuse.fusion import Fusion
    from livefuse.report.evaluations import fusion_report

    fusion, attempts = Fusion.load(model), layout.read(table).attempts()
    with about(table):
        evaluations = fusion.evaluate(attempts)
    rows = [{"rule": rule, **figure.row()} for rule, own in evaluations.items() for figure in own.figures]
    plain = {rule: own.to_dict() for rule, own in evaluations.items()}
    document = {"rule": fusion.rule.name, **plain.pop(fusion.rule.name), "plain_rules": plain}
    out.deliver(fusion_report(fusion, attempts, evaluations), rows, document)


@command(app)
def rules(form: FormatOption = Format.TABLE) -> None:
    """List the rules."""
    from livefuse.fusion import RULES

    emit(
        form,
        [
            {"rule": name, "liveness": "used" if own.uses_liveness else "ignored", "summary": own.summary}
            for name, own in RULES.items()
        ],
    )


def metrics(
    table: Table,
    layout: TableOptions,
    out: ReportOptions,
    score: Annotated[str | None, Option(metavar="match|liveness", help="Which scores to measure.")] = None,
    threshold: Annotated[float | None, Option(metavar="X", help="Report at this threshold.")] = None,
    dev: Annotated[Path | None, Option(metavar="TABLE", help="Choose the threshold on this table.")] = None,
    fmr: Fmr = None,
    iapar: Iapar = None,
) -> None:
    """Measure any system's scores: ISO/IEC 19795 and 30107-3 rates, with counts and intervals."""
    from livefuse.datasets.measuring import default_kind, measure_table
    from livefuse.report.evaluations import evaluation_report

    scores, development = layout.read(table), layout.read(dev, alone=True) if dev else None
    kind = score or default_kind(scores)
    evaluation = measure_table(scores, kind, threshold=threshold, development=development, fmr=fmr, iapar=iapar)
    report = evaluation_report(f"Scores in {table.name}", evaluation, development.trials(kind) if development else None)
    rows = [figure.row() for figure in evaluation.figures] + [{"measure": "threshold", "value": evaluation.threshold}]
    out.deliver(report, rows, evaluation.to_dict())
