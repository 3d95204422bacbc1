"""Which edits to a user's files make a method's records stale."""

import os
import py_compile
import random
import shutil
import time
from importlib import metadata

import pytest

import shallownets.experiments.supervised.train  # noqa: F401  # imported once, and not in every fork
from harness import Project
from shallownets.jobs.observing import changed
from shallownets.runs.provenance import Observed
from shallownets.runs.record import read_json
from shallownets.study.stale import StaleOutputs

SOLVER = """
def {name}(objective, point, step):
    while True:
        point = objective.at(point.weights - 1e-3 * ({rate}) * objective.gradient(point))
        yield point
"""


def solver(rate, name="mine"):
    return SOLVER.format(name=name, rate=rate)


def project_with(folder, files, methods):
    sinc = {"samples": 30, "n_hidden": [3], "iterations": 1, "tuning_seeds": 1, "algorithms": list(methods)}
    entries = {name: {"solver": reference} for name, reference in methods.items()}
    return (
        Project(folder)
        .configure(seeds=1, include=["sinc"], methods=entries, experiments={"sinc": sinc})
        .write(files)
    )


def stale(project):
    return {job.method for job in StaleOutputs.find(project.study(), project.folder).edited}


def stale_after_edit(folder, files, **others):
    """The methods that are stale once each @@ in the files has turned from 1 to 2."""
    first, second = (
        {name.replace("@@", n): text.replace("@@", n) for name, text in files.items()} for n in "12"
    )
    project = project_with(folder, first, {"mine": "lab.py:mine", **others})
    study = project.study()
    (job,) = (job for job in study.jobs.values() if job.method == "mine")
    project.carry_out(study.spec(job))
    assert not stale(project)
    return stale(project.write(second))


AID = "def f(): return @@"
BY_NAME = "import importlib, pkgutil\n"
CASES = {
    "the method": {"lab.py": solver("@@")},
    "a constant": {"lab.py": "A = @@\n" + solver("A")},
    "nested star imports": {
        "lab.py": "from aid import *\n" + solver("f()"),
        "aid.py": "from math import *\n" + AID,
    },
    "sys.path": {
        "lab.py": "import sys\nsys.path.append('lib')\nfrom aid import f\n" + solver("f()"),
        "lib/aid.py": AID,
    },
    "a computed module": {
        "lab.py": BY_NAME + solver("importlib.import_module('a' + 'id').f()"),
        "aid.py": AID,
    },
    "a standard module's name": {"lab.py": "from sched import f\n" + solver("f()"), "sched.py": AID},
    "a call inside print": {"lab.py": "R = []\ndef f(): R.append(@@)\nprint(f())\n" + solver("R[0]")},
    "a docstring that is read": {"lab.py": "def f():\n    '@@'\n" + solver("int(f.__doc__)")},
    "runpy": {"lab.py": "import runpy\n" + solver("runpy.run_path('aid.cfg')['f']()"), "aid.cfg": AID},
    "a data file": {"lab.py": "import numpy\n" + solver("numpy.loadtxt('r.txt')"), "r.txt": "@@"},
    "a data file in update mode": {"lab.py": solver("int(open('r.txt', 'r+').read())"), "r.txt": "@@"},
    "a data file beside a temporary one": {
        "lab.py": "import tempfile\ntempfile.TemporaryFile(dir='.')\n" + solver("int(open('r.txt').read())"),
        "r.txt": "@@",
    },
    "a file that was missing": {
        "lab.py": "try: open('r2.txt')\nexcept OSError: pass\n" + solver("1"),
        "r@@.txt": "",
    },
    "a file that did not exist": {
        "lab.py": "import os\n" + solver("os.path.exists('r2.txt')"),
        "r@@.txt": "",
    },
    "a module that was missing": {
        "lab.py": "try: import a2\nexcept ImportError: pass\n" + solver("1"),
        "a@@.py": "",
    },
    "a folder's listing": {
        "lab.py": BY_NAME + solver("len(list(pkgutil.iter_modules(['p'])))"),
        "p/a@@.py": "",
    },
}


@pytest.mark.parametrize("case", CASES)
def test_an_edit_that_can_change_a_result_is_noticed(tmp_path, case):
    assert stale_after_edit(tmp_path, CASES[case]) == {"mine"}


@pytest.mark.parametrize(
    "files",
    [
        {"lab.py": f'"Doc @@"\n{solver("1")}  # @@'},
        {"lab.py": solver("1"), "unused.py": AID, "notes.txt": "@@"},
        {"lab.py": "open('log.txt', 'w').close()\nopen('log.txt').read()\n" + solver("1"), "log.txt": "@@"},
    ],
    ids=["comments", "files that it does not open", "a file that it wrote"],
)
def test_an_edit_that_cannot_is_not(tmp_path, files):
    assert not stale_after_edit(tmp_path, files)


OTHER = "def other(): return @@\n"


@pytest.mark.parametrize(
    ("files", "is_stale"),
    [
        ({"lab.py": OTHER + solver("1")}, False),
        ({"lab.py": "from functools import cache\n@cache\n" + OTHER + solver("1")}, False),
        ({"lab.py": "class other(dict):\n    k = @@\n" + solver("1")}, False),
        ({"lab.py": OTHER + solver("other()")}, True),
        ({"lab.py": OTHER + "import lab\n" + solver("getattr(lab, 'other')()")}, True),
        ({"lab.py": OTHER + solver("globals()['oth' + 'er']()")}, True),
        ({"lab.py": "T = []\n@T.append\n" + OTHER + solver("T[0]()")}, True),
        ({"lab.py": "class A: pass\nclass other(A): k = @@\n" + solver("A.__subclasses__()[0].k")}, True),
        (
            {"lab.py": OTHER + "from aid import f\n" + solver("f()"), "aid.py": "from lab import other as f"},
            True,
        ),
    ],
)
def test_another_entry_point_is_left_out_only_if_nothing_reaches_it(tmp_path, files, is_stale):
    assert bool(stale_after_edit(tmp_path, files, other="lab.py:other")) == is_stale


def test_adding_a_method_to_the_file_trains_it_alone_and_going_back_trains_nothing(tmp_path):
    project = project_with(tmp_path, {"lab.py": solver("1")}, {"mine": "lab.py:mine"}).make("listing_runs")
    first = project.table("runs")
    for rate, trained in (("2", {"other"}), ("3", {"other"}), ("2", set())):
        before = project.records()
        files = {"lab.py": solver("1") + solver(rate, "other")}
        project_with(tmp_path, files, {"mine": "lab.py:mine", "other": "lab.py:other"}).make("listing_runs")
        assert {path.split("/")[3] for path in project.written_since(before)} == trained
    assert first["record"][0] in set(project.table("runs")["record"])


def test_a_module_that_is_loaded_from_its_bytecode_is_observed(tmp_path):
    project = project_with(tmp_path, {"lab.py": solver("1")}, {"mine": "lab.py:mine"})
    later = time.time() + 5
    os.utime(py_compile.compile(tmp_path / "lab.py"), (later, later))
    assert stale(project.make("listing_runs").write({"lab.py": solver("10")})) == {"mine"}


def test_old_bytecode_hides_no_edit(tmp_path):
    project = project_with(tmp_path, {"lab.py": solver("0")}, {"mine": "lab.py:mine"}).make("listing_runs")
    before, file = project.table("runs")["loss"][0], tmp_path / "lab.py"
    py_compile.compile(file)
    written = file.stat().st_mtime_ns
    project.write({"lab.py": solver("1")})
    os.utime(file, ns=(written, written))
    assert project.make("listing_runs").table("runs")["loss"][0] != before


def test_the_libraries_and_the_code_of_ours_that_a_method_imports_count(tmp_path):
    imports = "import math, tqdm\nfrom shallownets.slfn.line_search import wolfe\n"
    project = project_with(tmp_path, {"lab.py": imports + solver("1")}, {"mine": "lab.py:mine"})
    record = read_json(tmp_path / project.make("listing_runs").table("runs")["record"][0])
    assert record["provenance"]["libraries"]["tqdm"] == metadata.version("tqdm")
    observed = Observed.model_validate(record["observed"])
    assert list(observed.files) == ["lab.py"]
    older = observed.model_copy(update={"libraries": dict.fromkeys(observed.libraries, "0")})
    assert changed(older, [], tmp_path) == ["shallownets.slfn.line_search.wolfe", "tqdm"]


def test_runs_from_before_an_edit_do_not_reach_a_table_made_after_it(tmp_path, capfd):
    project = project_with(tmp_path, {"lab.py": solver("1")}, {"mine": "lab.py:mine"}).make("listing_runs")
    study = project.write({"lab.py": solver("2")}).study()
    with pytest.raises(AssertionError):
        project.carry_out(study.spec(study.outputs["listing_runs"]))
    assert "lab.py changed while the workflow was running" in capfd.readouterr().err


# Ways for a solver to reach a number: what its file must import, and the expression.
WAYS = [
    ("", "LOCAL"),
    ("", "globals()['LO' + 'CAL']"),
    ("from kit.stars import *", "deep()"),
    ("import sys; sys.path.append('lib'); import far", "far.K"),
    ("import importlib", "importlib.import_module('kit.' + 'late').K"),
    ("import kit.rules", "sum(f() for f in kit.RULES)"),
    ("import json", "json.load(open('rates.json'))"),
    ("import glob", "sum(int(open(name).read()) for name in glob.glob('extra/*.txt'))"),
    ("import optional", "optional.K"),
]
# The package's other files, with {} for their numbers. The last three come and go.
KIT = {
    "kit/__init__.py": "RULES = [lambda: {}]",
    "kit/stars.py": "from math import *\nfrom .deeper import *\nOTHER = {}",
    "kit/deeper.py": "def deep():\n    return {}",
    "kit/late.py": "K = {}",
    "kit/rules.py": "from kit import RULES\n@RULES.append\ndef rule():\n    return {}",
    "lib/far.py": "K = {}",
    "rates.json": "{}",
    "extra/first.txt": "{}",
    "optional.py": "try:\n    from fast import K\nexcept ImportError:\n    K = {}",
    "far.py": "K = {}",
    "fast.py": "K = {}",
    "extra/second.txt": "{}",
}
METHODS = {"a": "lab.py:a", "b": "lab.py:b", "c": "kit.own:c"}


class RandomPackage:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = dict.fromkeys([*list(KIT)[:-3], *METHODS, "LOCAL"], 1)
        self.ways = {name: self.random.sample(WAYS, 3) for name in METHODS}
        self.b_calls_a, self.remarks = False, {}

    def edit(self):
        choose = self.random.choice
        kind = choose(["number"] * 4 + ["ways", "file", "call", "remark"])
        if kind == "number":  # There are few values, so an edit often goes back to an earlier state.
            name = choose(list(self.numbers))
            self.numbers[name] = (self.numbers[name] + choose([0, 1])) % 3 + 1
        elif kind == "ways":
            self.ways[choose(list(METHODS))] = self.random.sample(WAYS, 3)
        elif kind == "file" and not self.numbers.pop(name := choose(list(KIT)[-3:]), None):
            self.numbers[name] = 5
        elif kind == "call":
            self.b_calls_a = not self.b_calls_a
        elif kind == "remark":
            self.remarks[choose(["lab.py", "kit/own.py", "kit/late.py"])] = f"\n# {self.random.random()}"

    def module(self, names):
        text = "".join(f"{line}\n" for name in names for line, _ in self.ways[name])
        text += f"LOCAL = {self.numbers['LOCAL']}\n"
        for name in names:
            rate = " + ".join([str(self.numbers[name]), *(way for _, way in self.ways[name])])
            text += solver(f"step * ({rate})" if name == "c" else rate, name)  # c waits for a step search.
            if name == "b" and self.b_calls_a:
                text += "        point = next(a(objective, point, None))\n"
        return text

    def write(self, project):
        files = {name: text.format(self.numbers[name]) for name, text in KIT.items() if name in self.numbers}
        files |= {"lab.py": self.module("ab"), "kit/own.py": self.module("c")}
        files = {name: text + self.remarks.get(name, "") for name, text in files.items()}
        for name in KIT.keys() - files.keys():
            (project.folder / name).unlink(missing_ok=True)
        paths = {name: project.folder / name for name in files}
        return project.write(
            {
                name: files[name]
                for name, path in paths.items()
                if not path.exists() or path.read_text() != files[name]
            }
        )


def test_after_each_random_edit_the_scores_are_those_of_a_clean_run(tmp_path):
    """Set SHALLOWNETS_TEST_EDITS for a longer run."""

    def scores(project):
        table = package.write(project).make("listing_runs").table("runs")
        return dict(zip(table["algorithm"], table[["loss", "test_score"]].values.tolist(), strict=True))

    package, project = RandomPackage(seed=0), project_with(tmp_path / "edited", {}, METHODS)
    last, edits, moved, trained = scores(project), int(os.environ.get("SHALLOWNETS_TEST_EDITS", 8)), 0, 0
    for edit in range(edits):
        package.edit()
        before, found = project.records(), scores(project)
        assert found == scores(project_with(tmp_path / "clean", {}, METHODS)), f"after edit {edit}"
        shutil.rmtree(tmp_path / "clean")
        moved += sum(found[name] != last[name] for name in METHODS)
        trained += len({path.split("/")[3] for path in project.written_since(before)})
        last = found
    print(f"Of {edits * len(METHODS)} results, {moved} changed and {trained} were trained again.")
    assert moved and trained < edits * len(METHODS)
