"""The settings of the steps that span a whole study."""

from typing import Any

from shallownets.reporting.exhibit import Call, Form
from shallownets.stats.rules import Rules
from shallownets.typed import Model


class Description(Model, frozen=True):
    config: dict[str, Any]
    files: list[str]  # that the study makes, from its folder


class Shown(Model, frozen=True):
    form: Form
    name: str
    caption: str
    heading: str


class Page(Model, frozen=True):
    templates: list[str]  # their digests


class Report(Page, frozen=True):
    calls: list[Call]
    name: str
    title: str | None
    is_own: bool  # whether it has an experiment of the user's
    seeds: int
    first_seed: int
    rules: Rules
    exhibits: list[Shown]
    has_hypotheses: bool
