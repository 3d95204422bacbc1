"""What a kind of experiment is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from shallownets.experiments.methods import Method
from shallownets.jobs.job import Job
from shallownets.reporting.exhibit import Exhibit, Part
from shallownets.reporting.looks import Looks
from shallownets.runs.metrics import DEFAULT
from shallownets.runs.run import Task
from shallownets.stats.rules import Rules
from shallownets.typed import Model, Settings

Seeds = Annotated[int, Field(ge=0, le=10_000)]


class Hypothesis(Settings, frozen=True):
    id: str
    better: str
    than: str
    data: tuple[str, ...] = ()
    metric: str | None = None
    n_hidden: int | None = None


class Experiment(Settings, frozen=True):
    """The settings under one key of `experiments`."""

    @classmethod
    def with_defaults(cls, given: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
        """What the experiment takes from the config's `defaults`, under what it says itself."""
        return given


class About(Model, frozen=True):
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


class View(Model, frozen=True):
    """The settings of a `Part`."""

    about: dict[str, About]
    looks: Looks = Looks()
    rules: Rules | None = None
    settings: dict[str, dict[str, Any]] = {}  # noqa: RUF012  # by experiment, for prose that quotes them

    @property
    def claims(self) -> Rules:
        assert self.rules, "only a part that was planned with the rules can judge"
        return self.rules


class Check(Model, frozen=True):
    """How `verify` compares one experiment's rows of a table with the reference's."""

    experiment: str
    table: str
    label: str | None  # the rows' `dataset`, if the table has that column
    keys: tuple[str, ...]
    measures: dict[str, str]  # the column of runs.csv behind each of the table's
    tolerance: Literal["pisigma_relative", "rmse_relative", "accuracy_absolute"]
    settings: tuple[str, ...]  # the keys that bear on the scores
    run_by_run: bool = False


@dataclass(frozen=True)
class Plan:
    jobs: Sequence[Job] = ()  # those that train
    exhibits: Sequence[Exhibit] = ()
    about: Mapping[str, About] = field(default_factory=dict)  # by experiment
    looks: Looks = field(default_factory=Looks)
    claims: Part | None = None  # gives a list of `Examined`, for each claim and reading
    variations: Part | None = None  # gives a list of `Variation`
    hypotheses: Part | None = None  # like `claims`, but a family of their own
    prose: Part | None = None  # gives `Prose`
    checks: Sequence[Check] = ()


@dataclass(frozen=True)
class Context:
    """What the config says of the study as a whole."""

    name: str
    seeds: int
    first_seed: int
    rules: Rules
    methods: Mapping[str, Method]
    hypotheses: Sequence[Hypothesis]
    experiments: Mapping[str, Experiment]  # all that are included
    origin: Path
    mnist_dir: str | None
    mnist_urls: Sequence[str]
    earlier: list[Plan]  # of the kinds that come before

    def seed_range(self, at_least: int = 0) -> range:
        return range(self.first_seed, self.first_seed + max(self.seeds, at_least))

    def reading_range(self, claim_seeds: int, reading_seeds: int | None) -> range:
        """The other readings take the claims' seeds, or the first of them."""
        return self.seed_range(claim_seeds if reading_seeds is None else min(claim_seeds, reading_seeds))

    def results(self, experiment: str) -> str:
        return f"results/{self.name}/{experiment}"


@dataclass(frozen=True)
class Kind:
    order: int  # in which the kinds are planned, and stand in the report
    plan: Callable[[Context, dict[str, Any]], Plan]  # from the included experiments that are its own
    model: type[Experiment] | None = None
    names: tuple[str, ...] = ()  # of its experiments. A kind with a model and no names takes all the others.
    leads: bool = False  # whether its section comes first in the report


def of_kind(jobs: Iterable[Job], *kinds: str, experiments: Iterable[str] | None = None) -> list[Job]:
    wanted = None if experiments is None else set(experiments)
    return [job for job in jobs if job.kind in kinds and (wanted is None or job.experiment in wanted)]
