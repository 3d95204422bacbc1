"""After a fault, the next run ends as an undisturbed one would, and repeats no finished work."""

import os
import resource
import signal
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from harness import Project

pytestmark = pytest.mark.workflow

TARGET = "reports/tiny/tables/table1.csv"


def sinc_project(folder):
    return Project(folder).configure(include=["sinc"])


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = sinc_project(tmp_path_factory.mktemp("undisturbed"))
    project.run(TARGET, cores=1)
    return project.scores()


def assert_recovers(project, undisturbed):
    kept = project.records()
    assert 0 < len(kept) < len(undisturbed)
    project.run(TARGET)
    assert project.scores() == undisturbed
    assert kept.items() <= project.records().items()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill -9"])
def test_an_interrupted_run(tmp_path, undisturbed, stop):
    project = sinc_project(tmp_path)
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with project.start(TARGET, cores=1, start_new_session=True, preexec_fn=heed) as process:
        while len(project.records()) < 3:
            assert process.poll() is None
            time.sleep(0.01)
        jobs = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, stop)
        output, _ = process.communicate(timeout=60)
    psutil.wait_procs(jobs, timeout=2)
    if stop == signal.SIGKILL:
        assert "--unlock" in project.run(TARGET, succeeds=False)
        project.run("--unlock")
    else:
        assert "Interrupted" in output
        assert "Error" not in output
    assert_recovers(project, undisturbed)


def kill_a_step(snakemake):
    """As the kernel does when memory runs out. Whether there was one to kill."""
    with suppress(psutil.Error):
        for child in psutil.Process(snakemake.pid).children(recursive=True):
            if "shallownets.jobs" in child.cmdline() and child.cpu_times().user < 0.05:  # far from done
                child.kill()
                return True
    return False


def test_a_failed_job(tmp_path, undisturbed):
    project = sinc_project(tmp_path)
    with project.start(TARGET, cores=1) as process:
        while not kill_a_step(process):
            assert process.poll() is None
        output, _ = process.communicate(timeout=120)
    assert process.returncode != 0
    assert "was stopped by the signal SIGKILL" in output
    assert len(output) < 1000
    assert_recovers(project, undisturbed)


def test_a_disk_that_takes_no_more(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    large_record = {"samples": 20_000, "epochs": 2, "eta": 1e-6}
    project = Project(tmp_path).configure(seeds=1, experiments={"pisigma": large_record})
    project.run("fig2")
    scores, record = project.scores(), project.record("pisigma/l2/protocol/seed0")
    record.unlink()
    output = project.run("fig2", succeeds=False, preexec_fn=limit_file_size)
    assert "could not finish" in output
    assert "Traceback" not in output
    assert not list(record.parent.glob("*"))
    project.run("fig2")
    assert project.scores() == scores
