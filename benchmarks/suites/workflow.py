"""The workflow's stages, each from an empty folder, and a run with nothing left to do."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.cases import MNIST_DIR_VARIABLE, Case, Contender
from benchmarks.harness import ROOT

TITLE = "The workflow, on two cores"
CORES = 2


def snakemake(folder, targets, config):
    command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", ROOT / "Snakefile"]
    command += ["--directory", folder, "--cores", str(CORES), "--quiet", "all", "--config", *config]
    if MNIST_DIR_VARIABLE in os.environ:
        command.append(f"mnist_dir={os.environ[MNIST_DIR_VARIABLE]}")
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def from_nothing(targets, config, most=None):
    """`most` is the goal for the wall time, in training seconds for each core."""

    def run(repeat):
        with TemporaryDirectory() as folder:
            began = perf_counter()
            snakemake(folder, targets, config)
            wall = perf_counter() - began
            records = [json.loads(path.read_bytes()) for path in Path(folder, "results").rglob("*.json")]
        training = sum(run.get("seconds") or 0 for record in records for run in record["runs"])
        facts = {"seconds": wall, "training jobs": len(records), "training seconds": training}
        ratio = wall / (training / CORES)
        return facts | ({"wall ÷ training per core": ratio, "met": ratio <= most} if most else {})

    return run


def nothing_to_do(targets, config):
    folder = TemporaryDirectory()
    snakemake(folder.name, targets, config)
    return lambda repeat: snakemake(folder.name, targets, config)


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
    sides = [Contender("`snakemake`", nothing_to_do, {"targets": ["table2"], "config": ["seeds=2"]})]
    yield Case("Table 2, with nothing to do", sides, repeats=3, warm_up=False)
