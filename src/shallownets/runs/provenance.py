"""What a job ran on, and what a user's code was seen to use."""

import json
import platform
import re
import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from threadpoolctl import threadpool_info

from shallownets.common.files import SOURCE_ROOT
from shallownets.common.typed import Model


class Provenance(Model, frozen=True):
    commit: str | None
    libraries: dict[str, str]
    python: str
    system: str
    cpu: str
    blas: list[str]


class ObservedFile(Model, frozen=True):
    stamp: str  # While this stays the same, the file need not be read again.
    # A name and a digest. An entry point's file has one for each statement, and another file has one in all.
    parts: list[tuple[str, str]]
    module: str = ""  # if it holds one of the job's entry points


class Observed(Model, frozen=True):
    """Paths are relative to the folder where the user ran the command."""

    entry_points: list[str]
    files: dict[str, ObservedFile]
    missing: list[str]  # files that it looked for in vain, or that an import would take if they existed
    libraries: dict[str, str]  # the version of each that the files import


@cache
def _commit() -> str | None:
    if (SOURCE_ROOT.parent / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "--no-optional-locks", "describe", "--always", "--dirty", "--exclude=*"]
            return subprocess.check_output(
                command, cwd=SOURCE_ROOT, text=True, stderr=subprocess.DEVNULL
            ).strip()
    # pip notes the commit when it installs from a git URL.
    origin = json.loads(distribution("shallownets").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")


@cache
def cpu_name() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.processor() or platform.machine()


@cache
def _blas() -> list[str]:
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return sorted({f"{p['internal_api']} {p['version']} ({p.get('architecture', 'generic')})" for p in pools})


def provenance(libraries: dict[str, str]) -> Provenance:
    return Provenance(
        commit=_commit(),
        libraries=libraries,
        python=platform.python_version(),
        system=f"{platform.system()} {platform.machine()}",
        cpu=cpu_name(),
        blas=_blas(),
    )
