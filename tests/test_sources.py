"""A job's fingerprint covers every function of ours that the job runs."""

import ast
import pkgutil
import sys
from collections import defaultdict
from importlib import import_module

import pytest
from matplotlib.figure import Figure
from numba.core.event import Listener, install_listener
from PIL import Image

import shallownets
from harness import CELLAR, Project, in_order, wine
from shallownets.jobs.__main__ import carry_out
from shallownets.jobs.code import traced
from shallownets.jobs.tracing import parsed

OURS = shallownets.__path__[0]
# What runs outside a job's trace, by the start of its dotted name, and why it can change no result.
UNTRACED = {
    "jobs.": "finds code, carries out the job and files its results",
    "common.files.": "writes the receipt and the records",
    "runs.record.": "writes the records",
    "shallownets.__getattr__": "imports an estimator, which is traced for itself",
    "runs.provenance.": "describes the machine",
    "experiments.supervised.predictors.store": "saves the model after it is scored",
    "runs.plain.": "saves the model after it is scored",
}

EVERYTHING = {
    "seeds": 2,
    "include": ["pisigma", "sinc", "diabetes", "wine"],
    "methods": {
        "short": {"penalty": "l2", "params": {"epochs": 5}},
        "tree": {"estimator": "sklearn.tree:DecisionTreeClassifier", "tune": {"max_depth": [1, 2]}},
    },
    "experiments": {
        "pisigma": {"epochs": 20, "claim_seeds": 3, "pruning": ["parity"], "sensitivity": {"lam": [0.1]}},
        "sinc": {"improved": ["auto"], "sensitivity": {"line_search": ["halving"]}},
        "diabetes": {"n_hidden": [4], "iterations": 2, "sensitivity": None, "tuning_seeds": 1},
        "wine": CELLAR | {"algorithms": ["usa", "short", "tree"], "improved": ["tabular"], "metrics": ["f1"]},
    },
    "hypotheses": [{"id": "H1", "better": "tree", "than": "usa"}],
}


class Calls(Listener):
    """Notes each function that is called, but not while Numba compiles, which that would slow down."""

    def __init__(self):
        self.called, self._depth = set(), 0

    def note(self, frame, *_):
        if frame.f_code.co_filename.startswith(OURS) and "__name__" in frame.f_globals:  # not a template
            self.called.add((frame.f_globals["__name__"], frame.f_code))

    def on_start(self, event):
        self._depth += 1
        sys.settrace(None)

    def on_end(self, event):
        self._depth -= 1
        sys.settrace(None if self._depth else self.note)


def lines_run(spec):
    """The first line of each function of ours that the job calls, by module."""
    usual = sys.gettrace()
    with install_listener("numba:compiler_lock", calls := Calls()):
        sys.settrace(calls.note)
        try:
            carry_out(spec, spec.receipt)
        finally:
            sys.settrace(usual)
    return {(module, code.co_firstlineno) for module, code in calls.called}


def untraced(code, lines):
    traces = [traced(root, code.registries) for root in code.roots] + [traced(each) for each in code.picked]
    for module, line in lines:
        statement = next(each for each in parsed(module).statements if line <= each.node.end_lineno)
        if not any(statement in trace.used.get(module, ()) for trace in traces):
            name = getattr(statement.node, "name", None) or ast.unparse(statement.node).split()[0]
            yield f"{module.removeprefix('shallownets.')}.{name}"


@pytest.mark.workflow
def test_every_function_of_ours_that_a_job_runs_is_in_its_trace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    # It trains on two rows to load the libraries, and throws the result away.
    monkeypatch.setattr("shallownets.slfn.warm_up", lambda *_: None)
    # Matplotlib's drawing would take most of this test's time.
    monkeypatch.setattr(
        Figure, "savefig", lambda _, path, **__: Image.new("L", (1, 1)).save(path, dpi=(9, 9))
    )
    wine().to_csv("wine.csv", index=False)
    study = Project(tmp_path).configure(**EVERYTHING).study()
    modules = [
        import_module(each.name) for each in pkgutil.walk_packages(shallownets.__path__, "shallownets.")
    ]
    # A cached function would run in the first job alone.
    cached = [
        each
        for module in modules
        for each in vars(module).values()
        if hasattr(each, "cache_clear")
        and not each.__module__.removeprefix("shallownets.").startswith(("jobs", "runs.provenance"))
    ]
    missed, sorts = defaultdict(set), set()
    for job in in_order(study.outputs.values()):
        if (sort := (job.rule, job.code.picked)) not in sorts:
            sorts.add(sort)
            for function in cached:
                function.cache_clear()
        lines = lines_run(study.spec(job))
        assert lines
        for name in untraced(job.code, lines):
            missed[name].add(job.rule)
    assert {name: rules for name, rules in missed.items() if not name.startswith(tuple(UNTRACED))} == {}
    trainers = {"search_step", "train_slfn", "vary_slfn", "train_method", "train_improved", "trace_pruning"}
    assert {rule for rule, _ in sorts} >= trainers | {"train_pisigma", "prepare_csv", "render_report"}
