"""From what the user wrote to a complete, checked config."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import Field, create_model

from shallownets import experiments
from shallownets.common.errors import InputError, nearest
from shallownets.common.files import DEFAULTS
from shallownets.common.typed import ConfigModel, Count, Name, NonNegative, Positive, check_names, explained
from shallownets.experiments.methods import MethodConfig
from shallownets.experiments.suite import ExperimentConfig, Hypothesis, Suite
from shallownets.stats.rules import VerdictRules


class Tolerances(ConfigModel, frozen=True):
    """The config's `verify`. `_config_model` adds the keys that suites declare."""

    reference: str | None
    rmse_relative: NonNegative
    accuracy_absolute: NonNegative


class Config(ConfigModel, frozen=True):
    """The defaults are in config/config.yaml."""

    name: Name
    title: str | None
    seeds: Annotated[Count, Field(le=1000)]
    first_seed: Annotated[int, Field(ge=0, le=900_000)]  # The step searches use seeds from a million.
    include: Annotated[tuple[str, ...], Field(min_length=1)]
    mnist_dir: str | None
    mnist_urls: tuple[str, ...]
    memory_limit_gb: Positive | None
    methods: dict[Name, MethodConfig]
    defaults: dict[str, Any]
    experiments: dict[Name, Any]  # once resolved, the included ones, each as its suite's model
    hypotheses: tuple[Hypothesis, ...]
    claims: VerdictRules
    verify: Tolerances

    def portable(self) -> dict[str, Any]:
        """The settings that decide the results. Given back as a config, they are the same study."""
        kept = {
            "name",
            "title",
            "seeds",
            "first_seed",
            "include",
            "experiments",
            "methods",
            "hypotheses",
            "claims",
        }
        return self.model_dump(mode="json", include=kept)


@cache
def suites() -> dict[str, Suite]:
    """By the name of the folder under experiments/ that offers each."""
    folders = sorted(path.parent.name for path in Path(experiments.__path__[0]).glob("*/plan.py"))
    found = {name: import_module(f"{experiments.__name__}.{name}.plan").SUITE for name in folders}
    return dict(sorted(found.items(), key=lambda each: each[1].order))


@cache
def _config_model() -> type[Config]:
    declared: dict[str, Any] = {
        key: (NonNegative, default)
        for suite in suites().values()
        for key, default in suite.tolerances.items()
    }
    verify = create_model("Tolerances", __base__=Tolerances, **declared)
    return create_model("Config", __base__=Config, verify=(verify, ...))


def suite_of(experiment: str | None) -> Suite:
    """Any name that no paper has, or none, is a user's own experiment."""
    named = [suite for suite in suites().values() if experiment in suite.names]
    return (named or [suite for suite in suites().values() if suite.config and not suite.names])[0]


def _model_of(experiment: str | None) -> type[ExperimentConfig]:
    model = suite_of(experiment).config
    assert model, "a suite that has experiments has their model"
    return model


def merged(base: Mapping[str, Any], changes: Mapping[Any, Any]) -> dict[str, Any]:
    """Mappings merge, and anything else replaces."""
    result = dict(base)
    for key, value in changes.items():
        old = result.get(str(key))
        result[str(key)] = (
            merged(old, value) if isinstance(value, Mapping) and isinstance(old, dict) else value
        )
    return result


def _experiment(name: str, given: object, defaults: dict[str, Any]) -> ExperimentConfig:
    if not isinstance(given, dict):
        raise InputError(f"`experiments.{name}` must be a mapping of keys to values, not {given!r}.")
    # A config saved in format 1 also has this, which follows from the data set.
    given = {key: value for key, value in given.items() if key != "substitute"}
    settings = _model_of(name).with_defaults(given, defaults)
    if not suite_of(name).names and not (settings.get("csv") or settings.get("dataset")):
        papers = [name for suite in suites().values() for name in suite.names]
        raise InputError(
            f"`experiments.{name}` is not one of the papers' experiments. {nearest(name, papers)} "
            "An experiment of your own needs `csv`, `target` and `task`."
        )
    with explained("experiments", name):
        return _model_of(name).model_validate(settings)


def resolve(given: Mapping[str, Any]) -> Config:
    """The config over its defaults, with only the included experiments left."""
    with explained():
        config = _config_model().model_validate(merged(yaml.safe_load(DEFAULTS.read_bytes()), given))
    if config.name.casefold() == "reference":
        raise InputError("`name` cannot be 'reference': that folder holds the committed results.")
    with explained("defaults"):
        _model_of(None).model_validate(config.defaults | {"target": config.defaults["target"] or "any"})
    # A paper whose config class has defaults needs no entry under `experiments`.
    entries: dict[str, object] = {name: {} for name in config.include if suite_of(name).names}
    entries |= config.experiments
    resolved = {name: _experiment(name, each, config.defaults) for name, each in entries.items()}
    check_names("include", config.include, resolved)
    return config.model_copy(update={"experiments": {name: resolved[name] for name in config.include}})


def schema() -> dict[str, Any]:
    """The JSON schema of a config, for editors. Every key has a default, so none is required."""
    papers: dict[str, Any] = {
        name: (suite.config, None) for suite in suites().values() for name in suite.names
    }
    whole = create_model(
        "Config",
        __base__=_config_model(),
        defaults=(_model_of(None), ...),
        experiments=(create_model("Experiments", **papers), ...),
    ).model_json_schema()
    whole["$defs"]["Experiments"]["additionalProperties"] = whole["properties"]["defaults"]
    for part in (whole, *whole["$defs"].values()):
        part.pop("required", None)
    return whole
