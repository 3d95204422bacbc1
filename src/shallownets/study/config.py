"""From what the user wrote to a complete, checked config."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml

from shallownets.datasets.catalog import DATASETS
from shallownets.errors import InputError, nearest
from shallownets.sources import registered_names
from shallownets.study import paths
from shallownets.study.schema import coerce, validate

Config = dict[str, Any]

PAPER_EXPERIMENTS = ("pisigma", "sinc", "diabetes", "mnist", "digits")
CSV_KEYS = ("target", "task", "decimal", "drop", "categorical", "missing", "zero_is_missing")


def _check_names(key: str, given: Any, known: Collection[str]) -> None:
    for name in [given] if isinstance(given, str) else given:
        if name not in known:
            raise InputError(f"`{key}` cannot be {name!r}. {nearest(name, known)}")


def _resolve_pisigma(settings: Config) -> Config:
    settings = {**settings, "sensitivity": settings["sensitivity"] or {}}
    for key, module, registry in [
        ("penalties", "pisigma.penalties", "PENALTIES"),
        ("controls", "pisigma.penalties", "PENALTIES"),
        ("activation", "pisigma.activations", "ACTIVATIONS"),
        ("encoding", "datasets.synthetic", "ENCODINGS"),
        ("pruning", "steps.trace_pruning", "PROBLEMS"),
    ]:
        known = registered_names(f"shallownets.{module}", registry)
        _check_names(f"experiments.pisigma.{key}", settings[key], known)
        _check_names(f"experiments.pisigma.sensitivity.{key}", settings["sensitivity"].get(key, []), known)
    return settings


def _resolve_source(name: str, settings: Config) -> Config:
    """What the experiment's data is: a user's CSV, or an entry of the catalog."""
    if settings["csv"] is None:
        _check_names(f"experiments.{name}.dataset", settings["dataset"], DATASETS)
        dataset = DATASETS[settings["dataset"]]
        return {"task": dataset.task, "label": dataset.label, "substitute": dataset.substitute}
    task = settings["task"] or (DATASETS[name].task if name in PAPER_EXPERIMENTS else None)
    if settings["target"] is None:
        raise InputError(f"`experiments.{name}` needs `target`: the name of the column to predict.")
    if task is None:
        raise InputError(f"`experiments.{name}` needs `task`: classification or regression.")
    label = f"{name} (your CSV)" if name in PAPER_EXPERIMENTS else name
    return {"dataset": None, "task": task, "label": label, "substitute": False}


def _resolve_slfn(name: str, settings: Config) -> Config:
    settings = {**settings, **_resolve_source(name, settings)}
    methods = registered_names("shallownets.slfn.methods", "METHODS")
    _check_names(f"experiments.{name}.algorithms", settings["algorithms"], methods)
    _check_names(f"experiments.{name}.controls", settings["controls"], methods)
    solvers = ["auto", *registered_names("shallownets.fitting.solvers", "SOLVERS")]
    _check_names(f"experiments.{name}.improved", settings["improved"], solvers)

    settings["sensitivity"] = varied = dict(settings["sensitivity"] or {})
    if settings["dataset"] == "sinc":
        settings = {"samples": 5000, "noise": 0.0, **settings}
    elif "samples" in settings or "noise" in settings or "noise" in varied:
        raise InputError(f"`experiments.{name}`: only generated SinC data takes `samples` and `noise`.")
    if name == "sinc":  # table 1 and claim B2 also need the paper's own pseudo-inverse
        varied["ridge"] = sorted({0.0, *varied.get("ridge", [])})
    return settings


def resolve(given: Config, schema_file: str | Path) -> Config:
    """The config with its defaults filled in, and with only the included experiments left."""
    schema = yaml.safe_load(Path(schema_file).read_bytes())
    config = coerce(given, schema)
    validate(config, schema)
    if config["name"].casefold() == "reference":
        raise InputError("`name` cannot be 'reference': that folder holds the committed results.")
    for name, settings in config["experiments"].items():
        if name not in PAPER_EXPERIMENTS and not (settings.get("csv") or settings.get("dataset")):
            raise InputError(
                f"`experiments.{name}` is not one of the papers' experiments. "
                f"{nearest(name, PAPER_EXPERIMENTS)} An experiment of your own needs `csv`, `target` and "
                "`task`."
            )
        if name != "pisigma" and name.casefold() in paths.RESERVED_NAMES:
            raise InputError(f"`experiments.{name}`: a figure or table has that name. Choose another.")
    _check_names("include", config["include"], config["experiments"])

    defaults, experiments = config.pop("defaults"), config["experiments"]
    config["experiments"] = {
        name: _resolve_pisigma(experiments[name])
        if name == "pisigma"
        else _resolve_slfn(name, {**defaults, **experiments[name]})
        for name in config["include"]
    }
    return config
