"""The workflow's stages, each from an empty folder, and a run with nothing left to do."""

import json
import os
import shutil
import subprocess
import sys
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.cases import MNIST_DIR_VARIABLE, Case, Contender
from benchmarks.harness import ROOT

TITLE = "The workflow, on two cores"
CORES = 2


def snakemake_seconds(folder, targets, config):
    command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", ROOT / "Snakefile"]
    command += ["--directory", folder, "--cores", str(CORES), "--quiet", "all"]
    if MNIST_DIR_VARIABLE in os.environ:
        config = [*config, f"mnist_dir={os.environ[MNIST_DIR_VARIABLE]}"]
    began = perf_counter()
    subprocess.run([*command, "--config", *config], check=True, stdout=subprocess.DEVNULL)
    return perf_counter() - began


def from_nothing(targets, config, name=None):
    """The outputs are kept."""
    folder = ROOT / "benchmarks/output/workflow" / (name or (targets[0] if targets else "all"))

    def run(repeat):
        shutil.rmtree(folder, ignore_errors=True)
        wall = snakemake_seconds(folder, targets, config)
        records = [json.loads(path.read_bytes()) for path in (folder / "results").rglob("*.json")]
        training = sum(run["seconds"] + run["tuning_seconds"] for record in records for run in record["runs"])
        facts = {"seconds": wall, "run records": len(records), "training seconds": training}
        facts["seconds to rerun with nothing to do"] = snakemake_seconds(folder, targets, config)
        return facts | {"wall ÷ training per core": wall / (training / CORES)}

    return run


def own_csv(rows):
    """A table of 50 columns with gaps and text, saved with semicolons and decimal commas."""
    rng, folder = np.random.default_rng(0), ROOT / "benchmarks/output/workflow"
    X = rng.normal(size=(rows, 48)).round(4)
    table = pd.DataFrame(X).add_prefix("x").assign(shop=rng.choice(list("abcde"), rows))
    table["label"] = np.where(X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(0, 0.3, rows) > 0, "good", "poor")
    table.loc[::50, "x3"] = np.nan
    folder.mkdir(parents=True, exist_ok=True)
    table.to_csv(folder / f"{rows}.csv", index=False, sep=";", decimal=",")
    experiment = {
        "csv": str(folder / f"{rows}.csv"),
        "target": "label",
        "task": "classification",
        "ridge": 1e-3,
    }
    config = ["seeds=1", "include=[own]", f"experiments={json.dumps({'own': experiment})}"]
    return from_nothing(["report"], config, name=f"csv{rows}")


def cases(smoke):
    if smoke:
        return
    for name, targets, seeds, needs_mnist in [
        ("Figures 1 to 6", [f"fig{number}" for number in range(1, 7)], 2, False),
        ("Tables 1 and 2", ["table1", "table2"], 2, False),
        ("Table 3", ["table3"], 1, True),
    ]:
        sides = [Contender("`snakemake`", from_nothing, {"targets": targets, "config": [f"seeds={seeds}"]})]
        yield Case(f"{name}, `seeds={seeds}`", sides, repeats=1, warm_up=False, needs_mnist=needs_mnist)
    sides = [Contender(f"{rows:,} rows", own_csv, {"rows": rows}) for rows in (50_000, 500_000)]
    yield Case("A CSV of 50 columns, `seeds=1`", sides, repeats=1, warm_up=False, plotted=False)
