"""What a job ran on."""

import json
import platform
import re
import subprocess
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_info

from shallownets.sources import SOURCE_ROOT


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


def cpu_name() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.processor() or platform.machine()


def provenance(code: dict[str, Any]) -> dict[str, Any]:
    """`code` holds the digest of the step's sources, and its libraries' versions."""
    blas = {
        f"{pool['internal_api']} {pool['version']} ({pool.get('architecture', 'generic')})"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return {
        "commit": _commit(),
        **code,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "cpu": cpu_name(),
        "blas": sorted(blas),
    }
