"""The estimators inside someone's program: failures, limits, subclasses, threads and installations."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

import shallownets
from estimators.tables import all_classifiers, each, every_estimator, outputs, table, target_for
from shallownets import (
    ELMClassifier,
    ELMRegressor,
    PiSigmaClassifier,
    PiSigmaRegressor,
    SLFNClassifier,
    SLFNRegressor,
)
from shallownets.fitting import memory
from shallownets.slfn import threads


@all_classifiers
def test_a_failed_fit_leaves_the_old_model_or_none(make):
    X, y = table(60)
    model = make(4, alpha=-1)
    with pytest.raises(ValueError, match="alpha"):
        model.fit(X, y > 0)
    with pytest.raises(NotFittedError):
        model.predict(X)
    before = model.set_params(alpha="auto").fit(X, np.where(y > 0, "dog", "cat")).predict(X)
    with pytest.raises(ValueError, match="alpha"):
        model.set_params(alpha=-1).fit(X[:, :2], np.digitize(y, [-1, 1]))
    np.testing.assert_array_equal(model.predict(X), before)


def test_a_refused_batch_changes_nothing():
    X, y = table(200)
    model = ELMRegressor(8, random_state=0).partial_fit(X, y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="NaN"):
        model.partial_fit(np.where(X > 2, np.nan, X), y)
    np.testing.assert_array_equal(model.predict(X), before)


@every_estimator
def test_a_million_units_are_refused_with_the_estimate(make, monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 16e9)
    with pytest.raises(ValueError, match=r"1,000,000 units.*about [\d,.]+ GB.*16\.0 GB"):
        make(10**6).fit([[0.0], [1.0]], [0, 1])


def test_an_elm_counts_the_memory_that_many_classes_take_beyond_their_targets(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 1.5e8)
    with pytest.raises(ValueError, match="An ELM for 1,000 classes"):
        ELMClassifier(8).fit(table(2000)[0], np.arange(2000) % 1000)


def test_the_memory_limit_is_no_more_than_the_machine_has():
    assert 0 < memory.memory_limit() <= os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


@pytest.mark.parametrize(
    ("membership", "file"),
    [
        ("0::/system.slice/slurmstepd.scope/job_7/step_0", "system.slice/slurmstepd.scope/job_7/memory.max"),
        ("0::/user.slice/run.scope", "user.slice/run.scope/memory.max"),
        ("5:cpu,cpuacct:/\n4:memory:/slurm/job_7/step_0", "memory/slurm/job_7/memory.limit_in_bytes"),
        ("4:memory:/docker/hidden", "memory/memory.limit_in_bytes"),
    ],
)
def test_the_limit_of_any_enclosing_cgroup_counts(membership, file, tmp_path, monkeypatch):
    (tmp_path / file).parent.mkdir(parents=True)
    for name, text in {"memory.max": "max", file: "1000000", "cgroup": membership}.items():
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    assert memory.memory_limit() == 10**6


@pytest.mark.parametrize(
    ("variable", "allowed"), [(None, 8), ("OMP_NUM_THREADS", 3), ("VECLIB_MAXIMUM_THREADS", 3)]
)
def test_a_blas_that_threadpoolctl_does_not_list_gets_every_allowed_core(variable, allowed, monkeypatch):
    monkeypatch.setattr(threads, "_blas", lambda: ThreadpoolController().select(internal_api="none"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(8), raising=False)
    monkeypatch.setattr(os, "environ", {variable: "3"})
    with threads.one_blas_thread() as count:
        assert count == allowed


@each(ELMClassifier, SLFNClassifier)
def test_a_million_sparse_columns_are_fitted_or_refused(make, monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 1e9)
    words = np.random.default_rng(0).integers(2**20, size=4)
    X = sparse.csr_array((np.ones(400), (np.arange(400), np.tile(words, 100))), shape=(400, 2**20))
    X, y = sparse.hstack([X, table(400)[0][:, :1]]), np.arange(400) % 2
    assert make(4).fit(X, y).score(X, y) > 0.9
    with pytest.raises(ValueError, match="1,048,577 features would need about"):
        make(256).fit(X, y)


def test_pi_sigma_reads_only_the_filled_ones_of_a_million_columns():
    X, y = table(400, 2)
    X = sparse.hstack([sparse.csr_array((400, 2**20)), X])
    model = PiSigmaClassifier(random_state=0).fit(X, y > 0)
    assert model.score(X, y > 0) > 0.85
    assert model.get_support().sum() == 2


@pytest.mark.parametrize("parent", [ELMRegressor, SLFNRegressor, PiSigmaRegressor])
def test_a_subclass_may_have_parameters_of_its_own(parent):
    class Tagged(parent):
        def __init__(self, tag="mine"):
            super().__init__(4, random_state=0)
            self.tag = tag

    X, y = table(60)
    np.testing.assert_array_equal(
        Tagged().fit(X, y).predict(X), parent(4, random_state=0).fit(X, y).predict(X)
    )


@each(ELMRegressor, SLFNClassifier, PiSigmaRegressor)
def test_fits_in_python_threads_equal_lone_ones(make):
    def fitted(rows):
        X, y = table(rows, 6)
        model = make()
        return outputs(model.fit(X, target_for(model, y)), X)

    with threadpool_limits(2):
        limits, sizes = threadpool_info(), [50, 2000, 50]
        with ThreadPoolExecutor(2) as pool:
            together = list(pool.map(fitted, sizes))
        assert threadpool_info() == limits
        np.testing.assert_array_equal(together[1], fitted(2000))


def test_kernels_compile_where_no_cache_can_be_written(tmp_path):
    package = shutil.copytree(
        Path(shallownets.__file__).parent,
        tmp_path / "shallownets",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    # Files in the folders' places stop even root.
    for blocked in (package / "fitting/__pycache__", tmp_path / "home"):
        blocked.touch()
    env = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    env |= {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(tmp_path)}
    code = "from shallownets.fitting.adam_kernel import _tanh; print(_tanh(0.5), _tanh.stats.cache_path)"
    value, cache = subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split()
    assert (float(value), cache) == (pytest.approx(np.tanh(0.5), abs=1e-4), "None")
