"""The sensitivity study: one setting changed at a time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel

from shallownets.words import setting

if TYPE_CHECKING:
    from shallownets.stats.verdicts import Judged


class Change(NamedTuple):
    key: str
    value: Any

    @property
    def name(self) -> str:
        return f"{self.key}={setting(self.value)}"


class Variation(NamedTuple):
    """The verdicts that one variation would have given, had it been the protocol."""

    experiment: str
    dataset: str
    name: str
    verdicts: list["Judged"]


def changes(sensitivity: BaseModel, settings: BaseModel) -> Iterator[Change]:
    for key, values in sensitivity:
        yield from (Change(key, value) for value in values if value != getattr(settings, key, None))
