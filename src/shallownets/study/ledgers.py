"""The steps that judge claims and hypotheses."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from shallownets.files import write_text
from shallownets.jobs.job import Paths
from shallownets.reporting.exhibit import Order
from shallownets.reporting.ledger import claim_frame, comparison_frame, ledger_frame, reading_frame
from shallownets.reporting.markdown import markdown_text, text_table, write_csv
from shallownets.stats.readings import judge_readings
from shallownets.stats.verdicts import Judged, judge_family
from shallownets.words import DASH


def write_claims(order: Order, paths: Paths) -> None:
    assert order.alpha
    conclusions = judge_readings([each for call in order.calls for each in call(paths)], order.alpha)
    claims = claim_frame(conclusions, order.alpha)
    shown = claims[["id", "claim", "verdict", "finding"]].assign(
        support=[f"{len(c.supporting)} of {len(c.counted)}" if c.counted else DASH for c in conclusions]
    )
    findings = text_table(["", "Claim", "Verdict", "Finding", "Readings that support it"], shown.values)
    _write_verdicts(claims, findings, [each.ours for each in conclusions], order.alpha, paths.outputs[:3])
    write_csv(paths.outputs[3], reading_frame(conclusions, order.alpha))


def write_hypotheses(order: Order, paths: Paths) -> None:
    assert order.alpha
    family = judge_family([each for call in order.calls for each in call(paths)], order.alpha)
    ledger = ledger_frame(family, order.alpha)
    findings = text_table(
        ["", "Claim", "Verdict", "Finding"], ledger[["id", "claim", "verdict", "finding"]].values
    )
    _write_verdicts(ledger, findings, family, order.alpha, paths.outputs)


def _write_verdicts(
    ledger: pd.DataFrame, findings: str, family: Sequence[Judged], alpha: float, outputs: Sequence[Path]
) -> None:
    comparisons = comparison_frame(family, alpha)
    intervals = "".join(
        f"- {row.id}. {markdown_text(row.summary)}: {row.outcome}.\n" for row in comparisons.itertuples()
    )
    heading = f"Each comparison, with its {100 * (1 - alpha):g}% confidence interval:"
    csv, markdown, comparisons_csv = outputs
    write_csv(csv, ledger)
    write_text(markdown, f"{findings}\n{heading}\n\n{intervals}" if intervals else findings)
    write_csv(comparisons_csv, comparisons)


def write_variations(order: Order, paths: Paths) -> None:
    assert order.alpha
    ledgers = [
        ledger_frame(each.verdicts, order.alpha).assign(
            experiment=each.experiment, dataset=each.dataset, variation=each.name
        )
        for call in order.calls
        for each in call(paths)
    ]
    first, table = ["experiment", "dataset", "variation"], pd.concat(ledgers)
    write_csv(
        paths.outputs[0], table[[*first, *table.columns.drop([*first, "claim", "source", "test", "timed"])]]
    )
