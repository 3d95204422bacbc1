"""The jobs that train one experiment's methods. Each run gets only the settings that it uses."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from shallownets.datasets.catalog import DATASETS
from shallownets.experiments.methods import REGISTRIES, Variant, combinations, method_of
from shallownets.experiments.suite import Change, ExperimentInfo, PlanContext, TableCheck, changes
from shallownets.experiments.supervised.config import (
    DataSettings,
    Learner,
    StepSearch,
    SupervisedConfig,
    Training,
)
from shallownets.experiments.supervised.learners import Learners
from shallownets.experiments.supervised.prepare import SINC_SAMPLES, Source
from shallownets.jobs.code import Code, code_of
from shallownets.jobs.job import Call, Cost, Job, in_turn
from shallownets.jobs.training import training_jobs
from shallownets.runs.metrics import DEFAULT
from shallownets.runs.run import BASELINE

# Past any seed that `seeds` can reach, so that a step search never sees a scored run's data.
TUNING_SEED = 1_000_000
_HERE = "shallownets.experiments.supervised"
_TRAIN, _SEARCH = f"{_HERE}.train:train", f"{_HERE}.train:search_step"
JUDGING = ("protocol", "claims", "other_reading")  # the kinds of run that claims rest on
_FITS_A_SEARCH = 5
_SLOW_BLAS_FLOPS = 2e10


def _cost(shape: tuple[int, int], learner: Learner) -> Cost:
    """Room for the data twice, three (rows, units) matrices, the weights and the normal equations."""
    rows, features = shape
    n_hidden = max(learner.tune.get("n_hidden", [learner.params.get("n_hidden", 16)]))
    iterations = 0 if learner.algorithm == "elm" else learner.params.get("iterations", 15)
    floats = rows * (2 * features + 3 * n_hidden) + 8 * features * n_hidden + 4 * n_hidden**2
    flops = 4 * rows * n_hidden * (features + n_hidden + 50) + n_hidden**3
    return Cost(8.0 * floats, len(combinations(learner.tune)) * (iterations + 1) * flops / _SLOW_BLAS_FLOPS)


@dataclass
class Planner:
    context: PlanContext
    name: str
    settings: SupervisedConfig
    source: Source
    learners: Learners
    tuning_seeds: int | None = None  # A paper's runs share one step search. Others each make their own.
    folds: int | None = None
    tuning_metric: str | None = None
    _searches: dict[str, Job] = field(default_factory=dict)

    def _code(self, function: str, learner: Learner) -> Code:
        # What the training function names, and cannot change this learner's scores.
        unused = [f"{_HERE}.fits:FITS", f"{_HERE}.predictors:store"]
        if not learner.needs_step:
            unused.append(f"{_HERE}.train:best_step")
        if not learner.tune or self.tuning_metric in DEFAULT.values():
            unused.append("shallownets.runs.metrics:metric_named")
        roots = [function, f"{_HERE}.fits:fit_{learner.family}"]
        return code_of(roots, [*REGISTRIES, *unused], [learner.function])

    def _data(self, changed: Mapping[str, Any], fold: int | None) -> DataSettings:
        settings = self.settings.model_copy(update=changed)
        generated = not self.source.jobs
        return DataSettings(
            task=self.learners.task,
            samples=(settings.samples or SINC_SAMPLES) if generated else None,
            noise=settings.noise or 0.0,
            rescale=self.source.rescale,
            input_scale=settings.input_scale,
            test_share=settings.test_share,
            folds=self.folds,
            fold=fold,
        )

    def _search(self, training: Training, tuning_seeds: int) -> Job:
        learner = training.learner
        variation = BASELINE if training.step_factor != 1 else training.variation
        plain = {"kind": "step_search", "variation": variation, "step_factor": 1.0, "retime": False}
        search = StepSearch(training=training.model_copy(update=plain), tuning_seeds=tuning_seeds)
        if (key := search.model_dump_json()) not in self._searches:
            # The name tells this search's earlier versions from the other searches.
            which = re.sub(
                r"[^A-Za-z0-9.]+", "_", f"{learner.params['n_hidden']} {variation} {learner.algorithm}"
            )[:100]
            (self._searches[key],) = training_jobs(
                "search_step",
                [Call(_SEARCH, search, self.source.jobs, "step_search")],
                self._code(_SEARCH, learner),
                range(TUNING_SEED, TUNING_SEED + 1),
                _cost(self.source.shape, learner).repeated(_FITS_A_SEARCH * tuning_seeds),
                study=self.context.name,
                experiment=self.name,
                method=method_of(learner.algorithm),
                kind="step_search",
                label=which,
            )
        return self._searches[key]

    @property
    def info(self) -> ExperimentInfo:
        settings, source = self.settings, self.source
        methods = [variant.name for variant in self.learners.variants(settings.algorithms)]
        return ExperimentInfo(
            label=settings.label or (self.name if settings.csv else DATASETS[settings.dataset or ""].label),
            task=self.learners.task,
            split=source.split,
            sources=source.names,
            methods=(*methods, *(f"estimator_{choice}" for choice in settings.improved)),
            extra_sizes=tuple(size for size in settings.extra_hidden if size not in settings.n_hidden),
        )

    @property
    def has_solver(self) -> bool:
        return any(self.context.methods[name].solver for name in self.settings.algorithms)

    @property
    def variants(self) -> list[Variant]:
        return self.learners.variants(self.settings.algorithms + self.settings.controls)

    def check(self, table: str, info: ExperimentInfo) -> TableCheck:
        no_bearing = {
            "improved",
            "sensitivity",
            "controls",
            "extra_hidden",
            "closest_reading",
            "claim_seeds",
            "rivals",
            "readings",
            "reading_seeds",
            "readings_at_every_size",
            "label",
            "csv",
        }
        return TableCheck(
            experiment=self.name,
            table=table,
            label=info.label,
            keys=("dataset", "algorithm", "n_hidden"),
            measures={"train": "train_score", "test": "test_score"},
            tolerance="accuracy_absolute" if info.task == "classification" else "rmse_relative",
            settings=tuple(key for key in type(self.settings).model_fields if key not in no_bearing),
        )

    @property
    def searches(self) -> list[Job]:
        """Those that the runs planned so far wait for."""
        return list(self._searches.values())

    def calls(
        self, kind: str, learners: Sequence[Learner], variation: str = BASELINE, **changed: Any
    ) -> Iterator[Call]:
        is_own = self.tuning_seeds is None
        for fold in range(self.folds) if self.folds else [None]:
            for learner in learners:
                training = Training(
                    experiment=self.name,
                    kind=kind,
                    variation=variation,
                    data=self._data(changed, fold),
                    learner=learner,
                    tuning_metric=self.tuning_metric if learner.tune else None,
                    step_factor=changed.get("step_factor", 1.0),
                    keep_model=is_own and kind != "sensitivity",
                    retime=not is_own and kind in JUDGING and learner.algorithm not in self.settings.controls,
                )
                needs = self.source.jobs
                if learner.needs_step and self.tuning_seeds:
                    needs += (self._search(training, self.tuning_seeds),)
                folder = (
                    str(learner.params.get("n_hidden", "runs")) if kind in ("protocol", "improved") else kind
                )
                yield Call(_TRAIN, training, needs, folder)

    def jobs(
        self,
        rule: str,
        method: str,
        calls: Iterable[Call],
        each_seed: bool = False,
        seeds: range | None = None,
    ) -> list[Job]:
        calls = list(calls)
        trainings = [each.settings for each in calls if isinstance(each.settings, Training)]
        if not trainings:
            return []
        searching = trainings[0].learner.needs_step and not self.tuning_seeds
        cost = in_turn(_cost(self.source.shape, each.learner) for each in trainings)
        return training_jobs(
            rule,
            calls,
            self._code(_TRAIN, trainings[0].learner),
            self.context.seed_range() if seeds is None else seeds,
            cost.repeated(_FITS_A_SEARCH if searching else 1),
            study=self.context.name,
            experiment=self.name,
            method=method,
            kind=trainings[0].kind,
            each_seed=each_seed,
        )

    def protocol(self, method: str) -> list[Call]:
        sizes = sorted({*self.settings.n_hidden, *self.settings.extra_hidden})
        return list(self.calls("protocol", self.learners.of(method, sizes)))

    def varied(
        self, kind: str, method: str, sizes: Sequence[int], varied: Sequence[Change]
    ) -> Iterator[Call]:
        """Under each change that can affect the method."""
        for change in varied:
            if self.learners.is_affected(method, change.key):
                learners = self.learners.of(method, sizes, {change.key: change.value})
                yield from self.calls(kind, learners, change.name, **{change.key: change.value})

    def sensitivity(self) -> list[Job]:
        """At the smallest size. A control runs beside the baseline alone."""
        settings, jobs = self.settings, []
        varied, sizes = list(changes(settings.sensitivity, settings)), [min(settings.n_hidden)]
        for method in dict.fromkeys(settings.algorithms + settings.controls) if varied else ():
            calls = list(self.calls("sensitivity", self.learners.of(method, sizes)))
            if method in settings.algorithms:
                calls += self.varied("sensitivity", method, sizes, varied)
            jobs += self.jobs("vary_slfn", method, calls)
        return jobs

    def improved(self) -> list[Job]:
        jobs = []
        for choice in self.settings.improved:
            learners = self.learners.improved(choice)
            jobs += self.jobs("train_improved", learners[0].algorithm, self.calls("improved", learners))
        return jobs
