"""Time a study of your own through the workflow, and the same fits in a plain joblib script.

`python -m benchmarks.own_study STUDY.yaml FOLDER`. The folder must be new, and keeps the workflow's results.
"""

import json
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import yaml
from joblib import Parallel, delayed

from shallownets.experiments.supervised.config import Training
from shallownets.experiments.supervised.train import train
from shallownets.jobs.job import Inputs
from shallownets.study.config import resolve
from shallownets.study.study import Study

CORES = 2


def fit(settings, seed, inputs):
    """The workflow's own fits, on the data that it prepared, with no model or record kept."""
    training = Training.model_validate(settings | {"keep_model": False})
    return train(training, seed, Inputs(inputs)).runs[0].test_score


def main(config, folder):
    Path(folder).mkdir(parents=True)
    command = [
        "shallownets",
        "reproduce",
        "--cores",
        str(CORES),
        "--configfile",
        config,
        "--directory",
        folder,
    ]
    began = perf_counter()
    subprocess.run(command, check=True)
    workflow = perf_counter() - began

    study = Study(resolve(yaml.safe_load(Path(config).read_bytes())), Path.cwd())
    fits = [
        delayed(fit)(call.settings, seed, [Path(folder, need.receipt) for need in job.needs])
        for job in study.jobs.values()
        if job.kind
        for seed in job.settings.seeds
        for call in job.settings.calls
    ]
    began = perf_counter()
    Parallel(CORES)(fits)
    plain = perf_counter() - began
    training = json.loads(Path(folder, study.folder, "provenance.json").read_bytes())["training_seconds"]
    print(f"{len(fits)} runs, {training / CORES:.0f} s of training and tuning for each core")
    print(f"workflow: {workflow:.0f} s; joblib: {plain:.0f} s; ratio {workflow / plain:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
