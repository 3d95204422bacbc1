"""Snakemake's console for this workflow: one progress bar, and each distinct problem once.

A dry run, `--verbose` and `--printshellcmds` get Snakemake's usual output.
"""

import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed} so far, about {remaining} left"
_LINES = 10  # of progress, where there is no terminal
_BEFORE_THE_RUN = ("host:", "Using shell", "Group jobs", "Assuming unrestricted", "Building DAG")
# Snakemake's own words for a failed job, which `_problem` replaces.
_FAILURES = (
    "CalledProcessError",
    "Exiting because a job",
    "At least one job did not",
    "Removing output files",
)


def _problem(rule: str, logs: list[str], detail: str) -> str:
    """A job ends its log with "Error: " and its problem, unless it was killed."""
    with suppress(OSError, IndexError):
        _, found, problem = (
            Path(logs[0]).read_text(encoding="utf-8", errors="replace").rpartition("\nError: ")
        )
        if found:
            return problem.strip()
    return f"A job of {rule} was stopped, perhaps for lack of memory or time. {detail}".strip()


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
        self._problems: dict[str, list[str]] = {}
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
            self._advance(self._seconds.get(self._rules.get(fields["job_id"], ""), 1.0))
        elif event == LogEvent.JOB_ERROR:
            problem = _problem(fields["rule_name"], fields["log"], fields.get("rule_msg") or "")
            self._problems.setdefault(problem, fields["log"])
        elif event in (None, LogEvent.ERROR) and self._is_news(record):
            self._end_bar() if "closing" in fields else None
            self._write(self.format(record))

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
        for problem, logs in self._problems.items():
            self._write(f"\nError: {problem}" + "".join(f"\nLog: {log}" for log in logs))
        self._problems.clear()
        super().close()
