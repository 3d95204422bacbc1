"""Snakemake's console for this workflow: one progress bar, and each distinct problem once.

A dry run, `--verbose` and `--printshellcmds` get Snakemake's usual output.
"""

import logging
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed} so far, about {remaining} left"
_LINES = 10  # of progress, where there is no terminal
_BEFORE_THE_RUN = ("host:", "Using shell", "Group jobs", "Assuming unrestricted", "Building DAG")
_INTERRUPTED = ("Terminating processes on user request", "Will exit after finishing currently running jobs")
# Snakemake's and the SLURM plugin's words about a failed job, which the job's `Failure` replaces.
_FAILURES = (
    "CalledProcessError",
    "Exception in run_job",
    "Exiting because a job",
    "At least one job did not",
    "Removing output files",
)
# An executor's message goes on with the whole command line, or with advice to read the logs.
_PADDING = re.compile(r"\s*(sbatch call:|For further error details).*", re.DOTALL)
_ENDING = re.compile(r"died with <Signals\.(?P<signal>\w+)|returned non-zero exit status (?P<status>\d+)")


class Failure(NamedTuple):
    problem: str
    logs: list[str]
    is_own: bool  # The job said this itself.


def _text(log: str) -> str:
    try:
        return Path(log).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def _failure(rule: str, logs: list[str], reported: str) -> Failure:
    """A job ends its log with "Error: " and its problem. Otherwise only its executor can say why."""
    own, *clusters = [_text(log) for log in logs] or [""]
    logs = [log for log in logs if _text(log)]
    if "\nError: " in own:
        return Failure(own.rpartition("\nError: ")[2].strip(), logs[:1], True)
    if found := re.search(r"^(?:Config e|E)rror: (.*)", "\n".join(clusters), re.MULTILINE):
        return Failure(found[1], logs, False)
    if not (ending := _ENDING.search(reported)):
        problem = _PADDING.sub("", reported) or f"A job of {rule} failed, and nothing reported why."
    elif ending["signal"]:
        problem = f"A job of {rule} was stopped by the signal {ending['signal']}."
    else:
        last_line = own.strip().rpartition("\n")[2]
        problem = f"A job of {rule} ended with exit status {ending['status']}. {last_line}"
    return Failure(problem.strip(), logs, False)


class LogHandler(LogHandlerBase):
    writes_to_stream, writes_to_file, has_formatter, needs_rulegraph = True, False, False, False

    def __post_init__(self) -> None:
        settings = self.common_settings
        self._brief = not (
            settings.dryrun or settings.verbose or settings.printshellcmds or settings.debug_dag
        )
        self._stream = sys.stdout if settings.stdout else sys.stderr
        self._counts: dict[str, int] = {}
        self._seconds: dict[str, float] = {}
        self._rules: dict[int, str] = {}
        self._failures: dict[int, Failure] = {}  # by job, until a retry succeeds
        self._commands: list[str] = []  # Snakemake's messages about the local commands that failed
        self._grouped: set[int] = set()
        self._is_interrupted = False
        self._bar: Any = None
        self._done, self._share = 0, 0.0

    @property
    def has_filter(self) -> bool:
        return self._brief  # Snakemake's filter would hide failed jobs under --quiet.

    def emit(self, record: logging.LogRecord) -> None:
        event, fields = getattr(record, "event", None), vars(record)
        if not self._brief:
            if event != LogEvent.WORKFLOW_STARTED and "seconds_by_rule" not in fields:
                self._write(self.format(record))
        elif event == LogEvent.RUN_INFO:
            self._counts = fields["stats"]
        elif "seconds_by_rule" in fields:
            self._seconds = fields["seconds_by_rule"]
        elif event == LogEvent.JOB_INFO:
            self._rules[fields["jobid"]] = fields["rule_name"]
            self._advance(0.0)
        elif event == LogEvent.JOB_FINISHED:
            self._done += 1
            self._failures.pop(fields["job_id"], None)
            self._advance(self._seconds.get(self._rules.get(fields["job_id"], ""), 1.0))
        elif event == LogEvent.GROUP_ERROR:
            self._note_group(fields["job_error_info"], fields["aux_logs"], fields.get("group_msg") or "")
        elif event == LogEvent.JOB_ERROR:
            self._note_job(fields)
        elif record.getMessage().startswith(_INTERRUPTED):
            self._is_interrupted = True
        elif event == LogEvent.ERROR and "CalledProcessError" in record.getMessage():
            self._commands.append(record.getMessage())
        elif event in (None, LogEvent.ERROR) and self._is_news(record):
            self._end_bar() if "closing" in fields else None
            self._write(self.format(record))

    def _note_job(self, job: dict[str, Any]) -> None:
        if job["jobid"] not in self._grouped:
            commands = [each for each in self._commands if any(log in each for log in job["log"])]
            reported = job.get("rule_msg") or "".join(commands[-1:])
            self._failures[job["jobid"]] = _failure(job["rule_name"], job["log"], reported)

    def _note_group(self, jobs: list[dict[str, Any]], logs: list[str], reported: str) -> None:
        """All its jobs count as failed. If any says why, the others have nothing to add."""
        failures = {job["jobid"]: _failure(job["rule_name"], job["log"] + logs, reported) for job in jobs}
        self._grouped.update(failures)
        first = next((each for each in failures.values() if each.is_own), None)
        self._failures |= {job: each if each.is_own else first or each for job, each in failures.items()}

    def _is_news(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if record.levelno >= logging.WARNING:
            return not (self._counts and any(words in message for words in _FAILURES))
        return not (self._counts or self.common_settings.quiet or message.startswith(_BEFORE_THE_RUN))

    def _advance(self, seconds: float) -> None:
        if self.common_settings.quiet:
            return
        total = sum(
            count * self._seconds.get(rule, 1.0) for rule, count in self._counts.items() if rule != "total"
        )
        jobs = f"{self._done} of {self._counts.get('total')} jobs"
        before, self._share = self._share, min(self._share + seconds / (total or 1), 1.0)
        if self._stream.isatty():
            self._bar = self._bar or tqdm(total=1.0, file=self._stream, bar_format=_BAR, smoothing=0)
            self._bar.set_description_str(jobs, refresh=False)
            self._bar.n = self._share
            self._bar.refresh()
        elif int(before * _LINES + 1e-6) < int(self._share * _LINES + 1e-6):
            self._write(f"{self._share:4.0%}  {jobs}")

    def _write(self, text: str) -> None:
        tqdm.write(text, self._stream)
        self._stream.flush()

    def _end_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def close(self) -> None:
        self._end_bar()
        shown = [each for each in self._failures.values() if each.is_own or not self._is_interrupted]
        for problem, logs in {each.problem: each.logs for each in shown}.items():
            self._write(f"\nError: {problem}" + "".join(f"\nLog: {log}" for log in logs))
        if self._is_interrupted:
            self._write("\nInterrupted. Finished work is kept, so run the same command again to go on.")
        self._failures, self._is_interrupted = {}, False
        super().close()
