"""Verdicts on a family of claims, with the chance of a false one held down in both directions.

A reading is one competent way to fill what a paper leaves open. A claim is judged under each.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from shallownets.common.words import listed
from shallownets.stats.comparisons import Comparison
from shallownets.stats.rules import Verdict

Given = TypeVar("Given")

_AGAINST = ("refuted", "negligible")


class NotTested(LookupError):
    """The study lacks what the claim is about. Its text is the claim's finding."""


class Evidence(NamedTuple):
    comparisons: list[Comparison]
    finding: str  # one plain sentence
    outlook: str = ""  # whether more seeds could settle it, should it be inconclusive


@dataclass(frozen=True)
class Claim(Generic[Given]):
    id: str
    statement: str
    source: str  # where the paper makes it
    test: str
    gather: Callable[[Given], Evidence]
    timed: bool = False
    role: Literal["result", "premise"] = "result"  # A concession counts as a premise.

    def examine(self, runs: Given, reading: str = "", counts: bool = True) -> "Examined":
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


class Variation(NamedTuple):
    """The verdicts that one variation would have given, had it been the protocol."""

    experiment: str
    dataset: str
    name: str
    verdicts: list[Judged]


class Conclusion(NamedTuple):
    """One claim, under our reading and under each other that bears on it."""

    ours: Judged
    others: list[Judged]

    @property
    def counted(self) -> list[Judged]:
        tested = self.ours.verdict != "not tested"
        return [each for each in (self.ours, *self.others) if tested and each.examined.counts]

    @property
    def supporting(self) -> list[Judged]:
        return [each for each in self.counted if each.verdict == "supported"]

    @property
    def undecided(self) -> list[Judged]:
        """The other readings that do not rule the claim out."""
        return [each for each in self.others if each.verdict not in _AGAINST or not each.examined.counts]

    @property
    def verdict(self) -> Verdict:
        if self.supporting and self.ours.verdict != "supported":
            return "depends"
        return "inconclusive" if self.ours.verdict in _AGAINST and self.undecided else self.ours.verdict

    @property
    def finding(self) -> str:
        """What we found under our reading, and the readings that change the verdict."""
        finding = self.ours.examined.evidence.finding
        if self.verdict == "depends":
            return f"{finding} The claim holds with {_names(self.supporting, 'or')}."
        if self.verdict == self.ours.verdict:
            return finding
        if unsure := [each for each in self.undecided if each.examined.counts]:
            return f"{finding} The claim is not ruled out with {_names(unsure, 'or')}."
        return f"{finding} To refute it, every size must also run with {_names(self.undecided, 'and')}."


def _names(readings: Sequence[Judged], joiner: str) -> str:
    return listed((each.examined.reading for each in readings), joiner)


def judge_readings(examined: Sequence[Examined], alpha: float) -> list[Conclusion]:
    """Our readings are one family, and all pairs of a claim and another reading are a second.

    p-values are twice the one-sided ones, so the first gives false support with a chance of alpha / 2 at
    most. The second is held to half of that, which leaves room for tests that are not exact. Readings that
    do not count are judged apart, and so cost the others nothing.
    """
    ours = judge_family([each for each in examined if not each.reading], alpha)
    others = [
        judged
        for counts in (True, False)
        for judged in judge_family([e for e in examined if e.reading and e.counts == counts], alpha / 2)
    ]
    return [
        Conclusion(own, [each for each in others if each.examined.claim.id == own.examined.claim.id])
        for own in ours
    ]
