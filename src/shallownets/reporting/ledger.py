"""Verdicts as rows, for `claims.csv`, `hypotheses.csv` and the report."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from shallownets.stats.readings import Conclusion
from shallownets.stats.verdicts import Judged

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


def ledger_frame(family: Sequence[Judged], alpha: float) -> pd.DataFrame:
    ledger = pd.DataFrame(_rows(family, alpha), columns=_COLUMNS.split())
    return ledger.astype(dict.fromkeys(["seeds", "comparisons", "comparisons_met"], "Int64"))


def claim_frame(conclusions: Sequence[Conclusion], alpha: float) -> pd.DataFrame:
    """The verdict is over all the readings. The effect and the p-values are those of ours."""
    ours = ledger_frame([each.ours for each in conclusions], alpha)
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
    frame = ledger_frame(judged, alpha).drop(columns=["claim", "source", "test"])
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
