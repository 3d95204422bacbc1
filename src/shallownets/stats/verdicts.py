"""Verdicts on a family of claims, with the chance of a false one held down in both directions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from shallownets.stats.comparisons import Comparison

Verdict = Literal["supported", "depends", "negligible", "refuted", "inconclusive", "not tested"]
Runs = TypeVar("Runs")


class NotTested(LookupError):
    """The study lacks what the claim is about. Its text is the claim's finding."""


class Evidence(NamedTuple):
    comparisons: list[Comparison]
    finding: str  # one plain sentence
    outlook: str = ""  # whether more seeds could settle it, should it be inconclusive


@dataclass(frozen=True)
class Claim(Generic[Runs]):
    id: str
    statement: str
    source: str  # where the paper makes it
    test: str
    gather: Callable[[Runs], Evidence]
    timed: bool = False
    role: Literal["result", "premise"] = "result"  # A concession counts as a premise.

    def examine(self, runs: Runs, reading: str = "", counts: bool = True) -> "Examined":
        try:
            evidence = self.gather(runs)
        except NotTested as reason:
            evidence = Evidence([], str(reason))
        return Examined(self, evidence, reading, counts)


class Examined(NamedTuple):
    claim: Claim
    evidence: Evidence
    reading: str = ""  # in words; empty for our own
    counts: bool = True  # False for a reading that ran at only some of the sizes that the claim covers

    @property
    def p(self) -> float:
        """Support needs every comparison, so it needs no correction among them."""
        return max(each.p for each in self.evidence.comparisons)

    @property
    def p_short(self) -> float:
        """One comparison is enough to refute, so Bonferroni's correction goes across them."""
        comparisons = self.evidence.comparisons
        if any(each.obstacle for each in comparisons):
            return 1.0
        return min(1.0, len(comparisons) * min(each.p_short for each in comparisons))

    @property
    def deciding(self) -> Comparison:
        """The comparison that speaks most against the claim."""
        return max(self.evidence.comparisons, key=lambda each: (bool(each.obstacle), -each.p_short, each.p))


class Judged(NamedTuple):
    examined: Examined
    verdict: Verdict
    p_holm: float = np.nan
    p_short_holm: float = np.nan


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's step-down adjustment."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _verdict(examined: Examined, p: float, p_short: float, alpha: float) -> Verdict:
    if p < alpha:
        return "supported"
    if p_short >= alpha:
        return "inconclusive"
    return (
        "negligible" if all(each.p_direction < alpha for each in examined.evidence.comparisons) else "refuted"
    )


def judge_family(family: Sequence[Examined], alpha: float) -> list[Judged]:
    """Holm's correction goes across the tested claims, once for support and once for its opposite."""
    tested = [each for each in family if each.evidence.comparisons]
    adjusted = zip(holm([each.p for each in tested]), holm([each.p_short for each in tested]), strict=True)
    judged = []
    for each in family:
        if each.evidence.comparisons:
            p, p_short = next(adjusted)
            judged.append(Judged(each, _verdict(each, p, p_short, alpha), p, p_short))
        else:
            judged.append(Judged(each, "not tested"))
    return judged
