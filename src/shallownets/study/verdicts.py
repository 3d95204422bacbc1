"""The jobs that judge claims and hypotheses, and write the verdicts as CSV and Markdown."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from shallownets.common.files import write_text
from shallownets.common.words import DASH
from shallownets.jobs.job import JobSpec
from shallownets.reporting.exhibits import OutputSpec
from shallownets.reporting.markdown import markdown_text, text_table, write_csv
from shallownets.stats.verdicts import Conclusion, Judged, judge_family, judge_readings

_COLUMNS = (
    "id verdict finding claim evidence unit effect low high seeds p p_holm p_short p_short_holm "
    "comparisons comparisons_met source test timed"
)
_COMPARISON_COLUMNS = "id what unit effect low high seeds p p_short contradicts obstacle outcome summary"


def _rows(family: Sequence[Judged], alpha: float) -> Iterator[dict[str, Any]]:
    for examined, verdict, p_holm, p_short_holm in family:
        claim, (comparisons, finding, outlook) = examined.claim, examined.evidence
        row: dict[str, Any] = {"id": claim.id, "verdict": verdict, "claim": claim.statement}
        row["finding"] = f"{finding} {outlook}".strip() if verdict == "inconclusive" else finding
        if comparisons:
            deciding = examined.deciding
            row |= {key: getattr(deciding, key) for key in ("unit", "effect", "low", "high", "seeds")}
            row |= {
                "evidence": f"{deciding}.",
                "p": examined.p,
                "p_holm": p_holm,
                "p_short": examined.p_short,
            }
            row |= {"p_short_holm": p_short_holm, "comparisons": len(comparisons)}
            row["comparisons_met"] = sum(each.p < alpha for each in comparisons)
        yield row | {"source": claim.source, "test": claim.test, "timed": claim.timed}


def verdict_frame(family: Sequence[Judged], alpha: float) -> pd.DataFrame:
    verdicts = pd.DataFrame(_rows(family, alpha), columns=_COLUMNS.split())
    return verdicts.astype(dict.fromkeys(["seeds", "comparisons", "comparisons_met"], "Int64"))


def claim_frame(conclusions: Sequence[Conclusion], alpha: float) -> pd.DataFrame:
    """The verdict is over all the readings. The effect and the p-values are those of ours."""
    ours = verdict_frame([each.ours for each in conclusions], alpha)
    return ours.assign(
        verdict=[each.verdict for each in conclusions],
        finding=[each.finding for each in conclusions],
        role=[each.ours.examined.claim.role for each in conclusions],
        readings=[len(each.counted) for each in conclusions],
        readings_supporting=[len(each.supporting) for each in conclusions],
    )


def reading_frame(conclusions: Sequence[Conclusion], alpha: float) -> pd.DataFrame:
    """A row for each tested claim and each of its readings."""
    judged = [one for each in conclusions if each.counted for one in (each.ours, *each.others)]
    frame = verdict_frame(judged, alpha).drop(columns=["claim", "source", "test"])
    frame.insert(1, "reading", [each.examined.reading or "our reading" for each in judged])
    frame.insert(2, "counts", [each.examined.counts for each in judged])
    return frame


def comparison_frame(family: Sequence[Judged], alpha: float) -> pd.DataFrame:
    rows = [
        vars(each)
        | {
            "id": examined.claim.id,
            "contradicts": each.p_short < alpha,
            "outcome": each.outcome(alpha),
            "summary": str(each),
        }
        for examined, *_ in family
        for each in examined.evidence.comparisons
    ]
    return pd.DataFrame(rows, columns=_COMPARISON_COLUMNS.split())


def write_claims(output: OutputSpec, job: JobSpec) -> None:
    assert output.alpha
    conclusions = judge_readings(
        [each for call in output.calls for each in call.run(job.inputs)], output.alpha
    )
    claims = claim_frame(conclusions, output.alpha)
    shown = claims[["id", "claim", "verdict", "finding"]].assign(
        support=[f"{len(c.supporting)} of {len(c.counted)}" if c.counted else DASH for c in conclusions]
    )
    findings = text_table(["", "Claim", "Verdict", "Finding", "Readings that support it"], shown.values)
    _write_verdicts(claims, findings, [each.ours for each in conclusions], output.alpha, job.outputs[:3])
    write_csv(job.outputs[3], reading_frame(conclusions, output.alpha))


def write_hypotheses(output: OutputSpec, job: JobSpec) -> None:
    assert output.alpha
    family = judge_family([each for call in output.calls for each in call.run(job.inputs)], output.alpha)
    verdicts = verdict_frame(family, output.alpha)
    findings = text_table(
        ["", "Claim", "Verdict", "Finding"], verdicts[["id", "claim", "verdict", "finding"]].values
    )
    _write_verdicts(verdicts, findings, family, output.alpha, job.outputs)


def _write_verdicts(
    verdicts: pd.DataFrame, findings: str, family: Sequence[Judged], alpha: float, outputs: Sequence[Path]
) -> None:
    comparisons = comparison_frame(family, alpha)
    intervals = "".join(
        f"- {row.id}. {markdown_text(row.summary)}: {row.outcome}.\n" for row in comparisons.itertuples()
    )
    heading = f"Each comparison, with its {100 * (1 - alpha):g}% confidence interval:"
    csv, markdown, comparisons_csv = outputs
    write_csv(csv, verdicts)
    write_text(markdown, f"{findings}\n{heading}\n\n{intervals}" if intervals else findings)
    write_csv(comparisons_csv, comparisons)


def write_variations(output: OutputSpec, job: JobSpec) -> None:
    assert output.alpha
    frames = [
        verdict_frame(each.verdicts, output.alpha).assign(
            experiment=each.experiment, dataset=each.dataset, variation=each.name
        )
        for call in output.calls
        for each in call.run(job.inputs)
    ]
    first, table = ["experiment", "dataset", "variation"], pd.concat(frames)
    write_csv(
        job.outputs[0], table[[*first, *table.columns.drop([*first, "claim", "source", "test", "timed"])]]
    )
