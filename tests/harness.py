"""Running the workflow as a user does, on configs small enough for tests."""

import copy
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from shallownets.study import records
from shallownets.study.config import resolve

ROOT = Path(__file__).parent.parent

TINY = {
    "name": "tiny",
    "seeds": 3,
    "include": ["pisigma", "sinc"],
    "defaults": {"improved": [], "controls": []},
    "experiments": {
        "pisigma": {"epochs": 300, "sensitivity": None, "pruning": []},
        "sinc": {"samples": 200, "n_hidden": [6], "iterations": 3, "sensitivity": None},
    },
}
CELLAR = {"csv": "wine.csv", "target": "quality", "task": "classification", "n_hidden": [4], "iterations": 3}


def merged(base, changes):
    """As Snakemake lays one config over another."""
    result = copy.deepcopy(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both else value
    return result


def resolved(changes):
    defaults = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())
    return resolve(merged(defaults, changes), ROOT / "workflow/schemas/config.schema.yaml")


def wine(rows=80):
    """A table in which acidity decides the class."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"acidity": rng.normal(size=rows).round(2), "sugar": rng.gamma(2, size=rows).round(2)}
    )
    return table.assign(
        colour=rng.choice(["red", "rosé"], rows), quality=np.where(table["acidity"] > 0, "good", "poor")
    )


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
        (folder / "reports").mkdir()
        for name in ("Snakefile", "reports/report.py"):
            shutil.copy2(ROOT / name, folder / name)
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

    def start(self, *arguments, cores=2, **options):
        command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", self.checkout / "Snakefile"]
        command += ["--configfile", "study.yaml", *(["--cores", str(cores)] if cores else [])]
        environment = os.environ | {"PYTHONPATH": str(self.checkout / "src"), "PWD": str(self.folder)}
        environment |= {"no_proxy": "127.0.0.1"}
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=environment, **output, **options)

    def run(self, *arguments, succeeds=True, **options):
        with self.start(*arguments, **options) as process:
            try:
                output, _ = process.communicate(timeout=900)
            finally:
                process.kill()
        assert (process.returncode == 0) == succeeds, output[-6000:]
        return output

    def pending(self, *arguments):
        """The files that the next run would make."""
        lines = re.findall(r"^\s+output: (.*)", self.run("--dry-run", *arguments), re.MULTILINE)
        return {path for line in lines for path in line.split(", ")}

    def records(self):
        """When each was written."""
        found = self.folder.glob("results/**/[!.]*.json")
        return {str(path.relative_to(self.folder)): path.stat().st_mtime_ns for path in found}

    def scores(self):
        return {
            path: [
                (run.get("train_score"), run.get("test_score"), run.get("loss"))
                for run in records.read(self.folder / path)["runs"]
            ]
            for path in self.records()
        }
