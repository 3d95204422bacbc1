"""A verdict over readings. A reading is one competent way to fill what a paper leaves open."""

from collections.abc import Sequence
from typing import NamedTuple

from shallownets.stats.verdicts import Examined, Judged, Verdict, judge_family
from shallownets.words import listed

_AGAINST = ("refuted", "negligible")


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
