"""A fitted model as its record keeps it, with all that it takes to get from a CSV's rows to its inputs."""

import json
from pathlib import Path
from typing import Any

from shallownets.datasets import prepared
from shallownets.experiments.supervised.sample import Sample
from shallownets.experiments.supervised.specs import Learner
from shallownets.runs.packed import to_text
from shallownets.runs.plain import to_plain
from shallownets.typed import Model


class Stored(Model, frozen=True):
    summary: dict[str, Any] | None  # how the CSV was read; None for other data
    encoder: dict[str, Any] | None  # None where the model takes its rows as they come
    input_scale: float
    raw: bool
    classes: tuple[str, ...]
    plain: Any = None
    pickled: str | None = None  # a user's own estimator, which has no plain form


def store(predictor: Any, sample: Sample, learner: Learner, folder: Path | None) -> dict[str, Any]:
    try:
        model = {"plain": to_plain(predictor)}
    except TypeError:
        import cloudpickle

        model = {"pickled": to_text(cloudpickle.dumps(predictor))}
    summary = folder / prepared.SUMMARY if folder else None
    return Stored(
        summary=json.loads(summary.read_bytes())[0] if summary and summary.exists() else None,
        encoder=sample.encoder.model_dump(mode="json") if not learner.raw and sample.encoder else None,
        input_scale=sample.data.input_scale,
        raw=learner.raw,
        classes=sample.rows.layout.classes,
        **model,
    ).model_dump()
