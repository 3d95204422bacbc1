"""Verdicts on the claims, under the protocol and under each variation of it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from shallownets.study.claims import paper_a, paper_b
from shallownets.study.claims.comparisons import Comparison, Judge
from shallownets.study.claims.evidence import Claim, Evidence, NotRun
from shallownets.study.names import variation_name
from shallownets.study.runs import under, where

CLAIMS = paper_a.CLAIMS + paper_b.CLAIMS
# Variations run at one size and in batches, so they say nothing of crossings or of time.
_VARIED_CLAIMS = {"pisigma": [claim.id for claim in paper_a.CLAIMS], "sinc": ["B2"], "diabetes": ["B3"]}
_VARIED_CLAIMS |= {name: ["B5"] for name in paper_b.IMAGES}


@dataclass(frozen=True)
class Finding:
    claim: Claim
    comparisons: list[Comparison]
    untested: str = ""  # why no verdict can be given

    @property
    def p(self) -> float:
        """A claim needs all of its comparisons."""
        return max(comparison.p for comparison in self.comparisons)

    @property
    def deciding(self) -> Comparison:
        """The comparison that speaks most against the claim."""
        return max(self.comparisons, key=lambda each: (bool(each.obstacle), each.contradicts, each.p))

    def verdict(self, adjusted_p: float, alpha: float) -> str:
        if any(comparison.obstacle for comparison in self.comparisons):
            return "inconclusive"
        if self.deciding.contradicts:
            return "refuted"
        return "supported" if adjusted_p < alpha else "inconclusive"


def holm(p_values: list[float]) -> np.ndarray:
    """Holm's step-down adjustment."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def examine(claim: Claim, evidence: Evidence) -> Finding:
    try:
        comparisons = list(claim.compare(evidence))
    except NotRun as missing:
        return Finding(claim, [], f"This config has {missing}.")
    experiment = evidence.first_of(claim.accuracy_on)
    if experiment and evidence.of(experiment=experiment)["substitute"].any():
        return Finding(claim, comparisons, "The paper's data was not used.")
    return Finding(claim, comparisons)


def _rows(findings: list[Finding], alpha: float) -> Iterator[dict[str, Any]]:
    tested = [finding for finding in findings if not finding.untested]
    adjusted = dict(zip((each.claim.id for each in tested), holm([each.p for each in tested]), strict=True))
    for finding in findings:
        claim = finding.claim
        row: dict[str, Any] = {"id": claim.id, "verdict": "not tested", "claim": claim.statement}
        row |= {"evidence": finding.untested, "other_data": ""}
        if finding.comparisons:
            deciding, p_holm = finding.deciding, adjusted.get(claim.id, finding.p)
            row["other_data" if finding.untested else "verdict"] = finding.verdict(p_holm, alpha)
            row["evidence"] = f"{finding.untested} {deciding}.".strip()
            row |= {key: getattr(deciding, key) for key in ("unit", "effect", "low", "high", "seeds")}
            row |= {"p": finding.p, "p_holm": p_holm, "comparisons": len(finding.comparisons)}
            row["comparisons_met"] = sum(each.p < alpha for each in finding.comparisons)
        yield row | {"source": claim.source, "test": claim.test}


_COLUMNS = (
    "id verdict claim evidence other_data unit effect low high seeds p p_holm comparisons comparisons_met"
)


def _ledger(findings: list[Finding], alpha: float) -> pd.DataFrame:
    ledger = pd.DataFrame(_rows(findings, alpha), columns=[*_COLUMNS.split(), "source", "test"])
    return ledger.astype(dict.fromkeys(["seeds", "comparisons", "comparisons_met"], "Int64"))


def judge_claims(
    runs: pd.DataFrame, rules: dict[str, Any], table_sizes: dict[str, list[int]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ledger, a row a claim, and every comparison behind it."""
    pseudo_inverse = where(runs, kind="sensitivity", experiment="sinc", variation=variation_name("ridge", 0))
    protocol = where(runs, kind="protocol")
    evidence = Evidence(protocol, Judge(rules), table_sizes, None if pseudo_inverse.empty else pseudo_inverse)
    findings = [examine(claim, evidence) for claim in CLAIMS]
    comparisons = [
        {"id": finding.claim.id, **asdict(each), "contradicts": each.contradicts, "summary": str(each)}
        for finding in findings
        for each in finding.comparisons
    ]
    columns = "id what unit effect low high seeds p contradicts obstacle summary".split()
    return _ledger(findings, rules["alpha"]), pd.DataFrame(comparisons, columns=columns)


def judge_variations(runs: pd.DataFrame, rules: dict[str, Any]) -> pd.DataFrame:
    """The verdicts that each variation would have given, had it been the protocol."""
    ledgers = []
    for (experiment, label), of_experiment in runs.groupby(["experiment", "label"], sort=False):
        claims = [claim for claim in CLAIMS if claim.id in _VARIED_CLAIMS.get(experiment, [])]
        sizes = {experiment: list(of_experiment["n_hidden"].unique())}
        for variation in of_experiment["variation"].unique():
            evidence = Evidence(under(of_experiment, variation), Judge(rules), sizes)
            ledger = _ledger([examine(claim, evidence) for claim in claims], rules["alpha"])
            ledgers.append(ledger.assign(experiment=experiment, dataset=label, variation=variation))
    return pd.concat(ledgers)[["experiment", "dataset", "variation", *_COLUMNS.split()]].drop(columns="claim")
