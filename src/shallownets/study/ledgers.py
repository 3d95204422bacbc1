"""The steps that judge claims and hypotheses."""

import pandas as pd

from shallownets.files import write_text
from shallownets.jobs.job import Paths
from shallownets.reporting.exhibit import Order
from shallownets.reporting.ledger import comparison_frame, ledger_frame
from shallownets.reporting.markdown import markdown_text, text_table, write_csv
from shallownets.stats.verdicts import judge_family


def write_ledger(order: Order, paths: Paths) -> None:
    """All the calls' claims are one family."""
    assert order.alpha
    family = judge_family([each for call in order.calls for each in call(paths)], order.alpha)
    ledger, comparisons = ledger_frame(family, order.alpha), comparison_frame(family, order.alpha)
    findings = text_table(
        ["", "Claim", "Verdict", "Finding"], ledger[["id", "claim", "verdict", "finding"]].values
    )
    intervals = "".join(
        f"- {row.id}. {markdown_text(row.summary)}: {row.outcome}.\n" for row in comparisons.itertuples()
    )
    heading = f"Each comparison, with its {100 * (1 - order.alpha):g}% confidence interval:"
    csv, markdown, comparisons_csv = paths.outputs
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
