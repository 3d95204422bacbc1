"""The config's `claims` section: how sure a verdict must be, and the smallest effects that matter."""

from typing import Annotated

from pydantic import Field

from shallownets.typed import Positive, Settings, Share

Factor = Annotated[float, Field(gt=1)]


class Rules(Settings, frozen=True):
    alpha: Share
    min_seeds: Annotated[int, Field(ge=2)]
    smallest_reduction: Share
    smallest_accuracy_gain: Share
    time_factor: Factor
    size_factor: Factor
    smallest_share: Share
    vanishing_gradient: Share
    removed_norm: Positive
