"""Running the workflow as a user does, on configs small enough for tests."""

import multiprocessing
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from shallownets.jobs.__main__ import carry_out
from shallownets.jobs.code import ORIGIN_VARIABLE
from shallownets.runs.record import read_json
from shallownets.study.config import merged, resolve
from shallownets.study.stale import StaleOutputs
from shallownets.study.study import Study

ROOT = Path(__file__).parent.parent

TINY = {
    "name": "tiny",
    "seeds": 3,
    "include": ["pisigma", "sinc"],
    "defaults": {"improved": [], "controls": []},
    "experiments": {
        "pisigma": {
            "epochs": 300,
            "sensitivity": None,
            "pruning": [],
            "claim_seeds": 5,
            "readings": None,
            "falling_rate": None,
        },
        "sinc": {
            "samples": 200,
            "n_hidden": [6],
            "iterations": 3,
            "sensitivity": None,
            "tuning_seeds": 2,
            "claim_seeds": 0,
            "readings": None,
        },
    },
}
CELLAR = {"csv": "wine.csv", "target": "quality", "task": "classification", "n_hidden": [4], "iterations": 3}


def study_of(changes, origin=ROOT):
    return Study(resolve(changes), Path(origin))


def unmarked(path):
    """A path without its fingerprint."""
    return re.sub(r"\.[0-9a-f]{16}", "", str(path))


def wine(rows=80):
    """A table in which acidity decides the class."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"acidity": rng.normal(size=rows).round(2), "sugar": rng.gamma(2, size=rows).round(2)}
    )
    return table.assign(
        colour=rng.choice(["red", "rosé"], rows), quality=np.where(table["acidity"] > 0, "good", "poor")
    )


def in_order(jobs):
    """These jobs and all that they need, each after its needs."""
    found = {}
    for job in jobs:
        found |= {each.receipt: each for each in (*in_order(job.needs), job)}
    return list(found.values())


def _carry_out_in(folder, spec):
    os.chdir(folder)
    os.environ[ORIGIN_VARIABLE] = str(folder)
    carry_out(spec, spec.receipt)


class Project:
    """A working folder with a config, and the checkout whose workflow runs in it."""

    def __init__(self, folder, checkout=ROOT):
        self.folder, self.checkout = Path(folder), Path(checkout)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.reports = self.folder / "reports/tiny"

    @classmethod
    def with_own_checkout(cls, folder):
        for name in ("src", "config", "profiles", "workflow"):
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy2(ROOT / "Snakefile", folder)
        return cls(folder, folder)

    def copy_to(self, folder):
        shutil.copytree(self.folder, folder)
        return Project(folder, folder if self.checkout == self.folder else self.checkout)

    def configure(self, **changes):
        file = self.folder / "study.yaml"
        file.write_text(
            yaml.safe_dump(merged(yaml.safe_load(file.read_text()) if file.exists() else TINY, changes))
        )
        return self

    def edit(self, file, old, new):
        path = self.checkout / file
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")

    def start(self, *arguments, cores=2, snakefile=None, **options):
        snakefile = snakefile or self.checkout / "Snakefile"
        command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", snakefile]
        command += ["--configfile", "study.yaml", *(["--cores", str(cores)] if cores else [])]
        environment = os.environ | {"PYTHONPATH": str(self.checkout / "src"), "PWD": str(self.folder)}
        environment |= {"no_proxy": "127.0.0.1"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or every job compiles an edited module again
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=environment, **output, **options)

    def run(self, *arguments, succeeds=True, timeout=900, **options):
        with self.start(*arguments, **options) as process:
            try:
                output, _ = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert (process.returncode == 0) == succeeds, output[-6000:]
        return output

    def study(self):
        return study_of(yaml.safe_load((self.folder / "study.yaml").read_text()), self.folder)

    def make(self, rule):
        """What a run does for that rule's file, without the time that Snakemake and each job take to start.

        A job is a fork of this process, so it imports the user's modules anew.
        """
        study = self.study()
        StaleOutputs.find(study, self.folder).clear()
        if not (self.folder / study.outputs[rule].outputs[0]).exists():
            for job in in_order([study.outputs[rule]]):
                if not (self.folder / job.receipt).exists():
                    self.carry_out(study.spec(job))
        return self

    def carry_out(self, spec):
        process = multiprocessing.get_context("fork").Process(target=_carry_out_in, args=(self.folder, spec))
        process.start()
        process.join()
        assert process.exitcode == 0

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        return self

    def pending(self, *arguments, **options):
        """The files that the next run would make, without their fingerprints."""
        lines = re.findall(r"^\s+output: (.*)", self.run("--dry-run", *arguments, **options), re.MULTILINE)
        return {unmarked(path) for line in lines for path in line.split(", ")}

    def records(self):
        """When each was written."""
        found = self.folder.glob("results/**/[!.]*.json")
        return {str(path.relative_to(self.folder)): path.stat().st_mtime_ns for path in found}

    def written_since(self, before):
        return {path for path, time in self.records().items() if before.get(path) != time}

    def record(self, pattern):
        (path,) = self.folder.glob(f"results/tiny/{pattern}.*.json")
        return path

    def scores(self):
        return {
            path: [
                (run["train_score"], run["test_score"], run["loss"])
                for run in read_json(self.folder / path)["runs"]
            ]
            for path in self.records()
        }

    def table(self, name):
        return pd.read_csv(self.reports / f"{name}.csv")

    def text(self, name):
        return (self.reports / name).read_text(encoding="utf-8")
