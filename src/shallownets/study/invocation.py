"""One run of Snakemake: what its resolved settings ask for, and what must happen before its first job.

All that reaches past Snakemake's documented interface is in this module.
"""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from snakemake.jobs import GroupJob
from snakemake.logging import logger
from snakemake.settings.types import SharedFSUsage

from shallownets.common.errors import InputError
from shallownets.common.files import RECEIPTS
from shallownets.jobs.code import ORIGIN_VARIABLE
from shallownets.jobs.job import FORCED_VARIABLE, STARTED_VARIABLE
from shallownets.study import console
from shallownets.study.stale import StaleOutputs
from shallownets.study.study import Study

if TYPE_CHECKING:
    from snakemake.workflow import Workflow

_NEEDS_SHARED_FILES = (
    "This workflow needs a shared file system for all its jobs. Its run records are not declared outputs, so "
    "a storage plugin would lose them. Run it without --default-storage-provider and --shared-fs-usage."
)
# A parent workflow reads the Snakefile once for each `use rule`, and they all share the study's lock.
_locks: dict[Path, IO[str]] = {}


@contextmanager
def plain_errors(prefix: str = "Error") -> Iterator[None]:
    """Snakemake would put a traceback around an error in the Snakefile or in an input function."""
    try:
        yield
    except InputError as error:
        raise SystemExit(f"{prefix}: {error}") from None
    except OSError as error:
        raise SystemExit(f"{prefix}: {error}. Put that right and run again; finished work is kept.") from None


def _check_writable(folder: Path) -> None:
    nearest = next(each for each in (folder.absolute(), *folder.absolute().parents) if each.exists())
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is read-only. Run in another folder, or name one with --directory.")


class Invocation:
    def __init__(self, workflow: "Workflow") -> None:
        self._workflow, self._started = workflow, None
        if workflow.storage_settings and workflow.storage_settings.default_storage_provider:
            raise InputError(_NEEDS_SHARED_FILES)
        if workflow.is_main_process:  # and not a cluster job that reads the Snakefile again
            _check_writable(Path(".snakemake"))
            # After --directory, only the shell's PWD still knows where the command ran.
            here = os.environ.get("PWD", ".") if workflow.overwrite_workdir else "."
            os.environ[ORIGIN_VARIABLE] = str(Path(here).resolve())
            os.environ[STARTED_VARIABLE] = str(time.time_ns())
        self.origin = Path(os.environ.get(ORIGIN_VARIABLE, ".")).resolve()

    def start(self, study: Study, output_root: Callable[[], Path]) -> None:
        """Lock the study and clear its stale outputs, if jobs are going to run. A dry run only reports.

        Every rule calls this from an input function. Only then has Snakemake settled whether it executes
        anything, and it has not yet chosen the jobs.
        """
        workflow = self._workflow
        if self._started is workflow.dag:
            return
        self._started = workflow.dag
        if not (workflow.is_main_process and workflow.executor_plugin) or workflow.touch:
            return
        if SharedFSUsage.INPUT_OUTPUT not in workflow.storage_settings.shared_fs_usage:
            raise InputError(_NEEDS_SHARED_FILES)
        root = output_root()
        if not workflow.dryrun:
            for folder in ("results", "reports", "logs"):
                _check_writable(root / folder / study.config.name)
            self._lock(study, root)
        stale = StaleOutputs.find(study, root)
        for line in console.before(stale, workflow.dryrun):
            logger.warning(line)
        if workflow.dryrun:
            workflow.dag.forcefiles.update(map(str, stale.receipts))  # so that it lists their jobs
            return
        stale.clear()
        workflow.iocache.clear()
        settings = workflow.dag_settings
        os.environ[FORCED_VARIABLE] = "1" * bool(
            settings.forcetargets or settings.forceall or settings.forcerun
        )
        if not workflow.local_exec:
            _report_errors_of_groups()

    def _lock(self, study: Study, root: Path) -> None:
        """Snakemake takes its own lock after it has chosen the jobs, which is too late for clearing."""
        path = (root / study.folder / RECEIPTS / ".lock").resolve()
        if path in _locks:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise InputError(
                f"Another run of the study {study.config.name!r} is under way in this folder, and holds its "
                "lock. Wait for it to end, or give this study another `name`."
            ) from None
        except OSError:
            pass  # Some network file systems have no locks. Snakemake's lock files are checked below.
        _locks[path], tear_down = file, self._workflow.tear_down

        def unlock() -> None:
            _locks.pop(path).close()
            tear_down()

        self._workflow.tear_down = unlock  # A program that uses Snakemake's API outlives the run.
        self._check_snakemakes_lock(study, root)

    def _check_snakemakes_lock(self, study: Study, root: Path) -> None:
        """Snakemake would refuse the run, so nothing may be moved for it."""
        own = tuple(f"{root / folder / study.config.name}/" for folder in ("results", "reports"))
        for path in Path(".snakemake/locks").glob("*.lock") if self._workflow.execution_settings.lock else ():
            with suppress(FileNotFoundError):  # Another study's run has just ended.
                if any(line.startswith(own) for line in path.read_text().splitlines()):
                    raise InputError(
                        "Snakemake has this study locked, as it does after a run was killed. If no run is "
                        "under way, run the same command once with --unlock, and then again without."
                    )

    def unclaimed(self, study: Study, rule: str) -> str:
        """A pattern for the fingerprints of that rule's jobs that no other instance of this workflow makes.

        Studies share their bundled data, and Snakemake refuses two rules for one file.
        """
        modifier = self._workflow.modifier
        others = [each for each in self._workflow.rules if each.name != modifier.modify_rulename(rule)]
        own = [
            job.fingerprint
            for job in study.jobs.values()
            if job.rule == rule
            and not any(each.is_producer(modifier.modify_path(job.receipt)) for each in others)
        ]
        return "|".join(own) or "none"

    def default_to(self, rule: str) -> None:
        """`default_target: True` would also take over a workflow that uses this one as a module."""
        if self._workflow.modifier.is_main_snakefile():
            self._workflow.default_target = rule

    def lift_rate_limit(self) -> None:
        """Its timer for every finished job takes CPU from the jobs, and a local run has nothing to limit."""
        if self._workflow.local_exec:
            with suppress(AttributeError):
                self._workflow.scheduler.job_rate_limiter = None


def _report_errors_of_groups() -> None:
    """Mend two faults that hide why a group of jobs failed.

    The SLURM plugin's error handler reads `job.rule`, which a group lacks, so the run hangs (plugin 2.8.0).
    And Snakemake drops the executor's message about a group (9.27.2).
    """
    if hasattr(GroupJob, "rule"):
        return
    log_error = GroupJob.log_error

    def with_message(group: GroupJob, msg: str | None = None, *arguments: Any, **keywords: Any) -> None:
        log_error(group, msg, *arguments, **keywords, group_msg=msg)

    GroupJob.rule = property(lambda group: next(iter(group.jobs)).rule)
    GroupJob.log_error = with_message
