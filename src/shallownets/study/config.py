"""From what the user wrote to a complete, checked config."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import yaml
from pydantic import Field, create_model

from shallownets import experiments
from shallownets.errors import InputError, nearest
from shallownets.experiments.kind import Experiment, Hypothesis, Kind
from shallownets.experiments.methods import Method
from shallownets.stats.rules import Rules
from shallownets.study.files import DEFAULTS
from shallownets.typed import Count, Name, NonNegative, Positive, Settings, check_names, explained


class Tolerances(Settings, frozen=True):
    reference: str | None
    pisigma_relative: NonNegative
    rmse_relative: NonNegative
    accuracy_absolute: NonNegative


class Config(Settings, frozen=True):
    """The defaults are in config/config.yaml."""

    name: Name
    title: str | None
    seeds: Annotated[Count, Field(le=1000)]
    first_seed: Annotated[int, Field(ge=0, le=900_000)]  # The step searches use seeds from a million.
    include: Annotated[tuple[str, ...], Field(min_length=1)]
    mnist_dir: str | None
    mnist_urls: tuple[str, ...]
    memory_limit_gb: Positive | None
    methods: dict[Name, Method]
    defaults: dict[str, Any]
    experiments: dict[Name, Any]  # once resolved, the included ones, each as its kind's model
    hypotheses: tuple[Hypothesis, ...]
    claims: Rules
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
def kinds() -> dict[str, Kind]:
    """By the name of the folder under experiments/ that offers each."""
    folders = [module.name for module in pkgutil.iter_modules(experiments.__path__) if module.ispkg]
    offered = {
        name: getattr(import_module(f"{experiments.__name__}.{name}.settings"), "KIND", None)
        for name in folders
    }
    return dict(
        sorted(((name, kind) for name, kind in offered.items() if kind), key=lambda each: each[1].order)
    )


def kind_of(experiment: str | None) -> Kind:
    """Any name that no paper has, or none, is a user's own experiment."""
    named = [kind for kind in kinds().values() if experiment in kind.names]
    return (named or [kind for kind in kinds().values() if kind.model and not kind.names])[0]


def _model_of(experiment: str | None) -> type[Experiment]:
    model = kind_of(experiment).model
    assert model, "a kind that has experiments has their model"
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


def _experiment(name: str, given: Any, defaults: dict[str, Any]) -> Experiment:
    if not isinstance(given, dict):
        raise InputError(f"`experiments.{name}` must be a mapping of keys to values, not {given!r}.")
    # A config saved in format 1 also has this, which follows from the data set.
    given = {key: value for key, value in given.items() if key != "substitute"}
    settings = _model_of(name).with_defaults(given, defaults)
    if not kind_of(name).names and not (settings.get("csv") or settings.get("dataset")):
        papers = [name for kind in kinds().values() for name in kind.names]
        raise InputError(
            f"`experiments.{name}` is not one of the papers' experiments. {nearest(name, papers)} "
            "An experiment of your own needs `csv`, `target` and `task`."
        )
    with explained("experiments", name):
        return _model_of(name).model_validate(settings)


def resolve(given: Mapping[str, Any]) -> Config:
    """The config over its defaults, with only the included experiments left."""
    with explained():
        config = Config.model_validate(merged(yaml.safe_load(DEFAULTS.read_bytes()), given))
    if config.name.casefold() == "reference":
        raise InputError("`name` cannot be 'reference': that folder holds the committed results.")
    with explained("defaults"):
        _model_of(None).model_validate(config.defaults | {"target": config.defaults["target"] or "any"})
    resolved = {name: _experiment(name, each, config.defaults) for name, each in config.experiments.items()}
    check_names("include", config.include, resolved)
    return config.model_copy(update={"experiments": {name: resolved[name] for name in config.include}})


def schema() -> dict[str, Any]:
    """The JSON schema of a config, for editors. Every key has a default, so none is required."""
    papers: dict[str, Any] = {name: (kind.model, None) for kind in kinds().values() for name in kind.names}
    whole = create_model(
        "Config",
        __base__=Config,
        defaults=(_model_of(None), ...),
        experiments=(create_model("Experiments", **papers), ...),
    ).model_json_schema()
    whole["$defs"]["Experiments"]["additionalProperties"] = whole["properties"]["defaults"]
    for part in (whole, *whole["$defs"].values()):
        part.pop("required", None)
    return whole
