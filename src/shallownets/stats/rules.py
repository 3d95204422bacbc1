"""The verdicts, and the config's `claims` section: how sure one must be, and which effects matter."""

from typing import Annotated, Literal

from pydantic import Field

from shallownets.common.typed import ConfigModel, Positive, Share

Verdict = Literal["supported", "depends", "negligible", "refuted", "inconclusive", "not tested"]

Factor = Annotated[float, Field(gt=1)]


class VerdictRules(ConfigModel, frozen=True):
    alpha: Share
    min_seeds: Annotated[int, Field(ge=2)]
    smallest_reduction: Share
    smallest_accuracy_gain: Share
    time_factor: Factor
    size_factor: Factor
    smallest_share: Share
    vanishing_gradient: Share
    removed_norm: Positive
