"""A suite is a paper, or a user's own experiments. This is what its plan is given and gives back."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from shallownets.common.typed import ConfigModel, Model
from shallownets.common.words import setting
from shallownets.experiments.methods import MethodConfig
from shallownets.jobs.job import Call, Job
from shallownets.reporting.exhibits import Exhibit
from shallownets.reporting.labels import MethodStyle, MethodStyles
from shallownets.runs.metrics import DEFAULT
from shallownets.runs.run import Task
from shallownets.stats.rules import VerdictRules

if TYPE_CHECKING:
    pass


Seeds = Annotated[int, Field(ge=0, le=10_000)]


class Hypothesis(ConfigModel, frozen=True):
    id: str
    better: str
    than: str
    data: tuple[str, ...] = ()
    metric: str | None = None
    n_hidden: int | None = None


class ExperimentConfig(ConfigModel, frozen=True):
    """The settings under one key of `experiments`."""

    @classmethod
    def with_defaults(cls, given: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
        """What the experiment takes from the config's `defaults`, under what it says itself."""
        return given


class ExperimentInfo(Model, frozen=True):
    """What an exhibit or a test must know of an experiment, beside its runs."""

    label: str  # of its data
    task: Task = "regression"
    # Whether each seed draws new rows, splits the same table anew, or has the same test rows.
    # "ordered" is the last of those, for a time series.
    split: Literal["independent", "overlapping", "shared", "ordered"] = "independent"
    sources: tuple[str, ...] = ()  # Experiments that share one are on the same data set.
    data: Literal["paper", "substitute", "own"] = "own"
    methods: tuple[str, ...] = ()
    extra_sizes: tuple[int, ...] = ()  # those that run, and stay out of its table
    metrics: tuple[str, ...] = ()  # those that the config names

    @property
    def first_metric(self) -> str:
        """The one that ranks and tunes."""
        return (*self.metrics, DEFAULT[self.task])[0]


class ReportContext(Model, frozen=True):
    """The settings of a function that makes a table, a figure, verdicts or prose."""

    info: dict[str, ExperimentInfo]
    styles: MethodStyles = MethodStyles()
    rules: VerdictRules | None = None
    settings: dict[str, dict[str, Any]] = {}  # noqa: RUF012  # by experiment, for prose that quotes them

    @property
    def claims(self) -> VerdictRules:
        assert self.rules, "only a call that was planned with the rules can judge"
        return self.rules


class TableCheck(Model, frozen=True):
    """How `verify` compares one experiment's rows of a table with the reference's."""

    experiment: str
    table: str
    label: str | None  # the rows' `dataset`, if the table has that column
    keys: tuple[str, ...]
    measures: dict[str, str]  # the column of runs.csv behind each of the table's
    tolerance: str  # a key under the config's `verify`. It is relative unless its name ends in "absolute".
    settings: tuple[str, ...]  # the keys that bear on the scores
    run_by_run: bool = False


@dataclass(frozen=True)
class Plan:
    """What a suite asks the workflow to make."""

    jobs: Sequence[Job] = ()  # those that train
    exhibits: Sequence[Exhibit] = ()
    info: Mapping[str, ExperimentInfo] = field(default_factory=dict)  # by experiment
    styles: MethodStyles = field(default_factory=MethodStyles)
    claims: Call | None = None  # gives a list of `Examined`, for each claim and reading
    variations: Call | None = None  # gives a list of `Variation`
    hypotheses: Call | None = None  # like `claims`, but a family of their own
    prose: Call | None = None  # gives `Prose`
    checks: Sequence[TableCheck] = ()

    def call(
        self, function: str, experiments: Sequence[str], *kinds: str, rules: VerdictRules | None = None
    ) -> Call:
        """A call that reads these experiments' runs of these kinds. One that judges needs the `rules`."""
        info = {name: self.info[name] for name in experiments}
        context = ReportContext(info=info, styles=self.styles, rules=rules)
        return Call(function, context, of_kind(self.jobs, *kinds, experiments=experiments))


@dataclass(frozen=True)
class PlanContext:
    """What the config says of the study as a whole."""

    name: str
    seeds: int
    first_seed: int
    rules: VerdictRules
    methods: Mapping[str, MethodConfig]
    styles: Mapping[str, MethodStyle]  # that the suites declare
    hypotheses: Sequence[Hypothesis]
    experiments: Mapping[str, ExperimentConfig]  # all that are included
    origin: Path
    mnist_dir: str | None
    mnist_urls: Sequence[str]
    earlier: list[Plan]  # of the suites that come before

    def seed_range(self, at_least: int = 0) -> range:
        return range(self.first_seed, self.first_seed + max(self.seeds, at_least))

    def reading_range(self, claim_seeds: int, reading_seeds: int | None) -> range:
        """The other readings take the claims' seeds, or the first of them."""
        return self.seed_range(claim_seeds if reading_seeds is None else min(claim_seeds, reading_seeds))


@dataclass(frozen=True)
class Suite:
    """All that a folder under experiments/ declares."""

    order: int  # in which the suites are planned, and stand in the report
    plan: Callable[[PlanContext, dict[str, Any]], Plan]  # from the included experiments that are its own
    config: type[ExperimentConfig] | None = None
    names: tuple[str, ...] = ()  # of its experiments. A suite with a config and no names takes all others.
    leads: bool = False  # whether its section comes first in the report
    styles: Mapping[str, MethodStyle] = field(default_factory=dict)  # of its methods
    listings: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # like `listing.LISTINGS`
    tolerances: Mapping[str, float] = field(default_factory=dict)  # its keys under `verify`, with defaults


def of_kind(jobs: Iterable[Job], *kinds: str, experiments: Iterable[str] | None = None) -> list[Job]:
    wanted = None if experiments is None else set(experiments)
    return [job for job in jobs if job.kind in kinds and (wanted is None or job.experiment in wanted)]


class Change(NamedTuple):
    """One setting at another value, for a reading or for the sensitivity study."""

    key: str
    value: object

    @property
    def name(self) -> str:
        return f"{self.key}={setting(self.value)}"


def changes(sensitivity: BaseModel, settings: BaseModel) -> Iterator[Change]:
    for key, values in sensitivity:
        yield from (Change(key, value) for value in values if value != getattr(settings, key, None))
