"""Refuse a fit that cannot have the memory that it needs, before it allocates any."""

from contextlib import suppress
from pathlib import Path

import psutil

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_NEGLIGIBLE = 1e8  # bytes for which looking up the limit would take longer than the fit


def memory_limit() -> float:
    """In bytes: the least of the machine's memory, any cgroup's limit, and the address space that is left."""
    limits = [psutil.virtual_memory().total]
    # SLURM and systemd set their limits on a cgroup above the process's own, and containers on the root.
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controllers, own = line.split(":", 2)  # Version 2 names no controllers.
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        for group in (Path(own), *Path(own).parents):
            with suppress(OSError, ValueError):  # There is no such file, or it says "max".
                limits.append(int((_CGROUPS / controllers / group.relative_to("/") / name).read_text()))
    if hasattr(psutil, "RLIMIT_AS") and (space := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        limits.append(space - psutil.Process().memory_info().vms)
    return min(limits)


def require_memory(needed: float, what: str, advice: str) -> None:
    """Raise a ValueError that gives the estimate, if `needed` bytes are more than the limit."""
    if needed > _NEGLIGIBLE and needed > (limit := memory_limit()):
        raise ValueError(
            f"{what} would need about {needed / 1e9:,.1f} GB of memory, and the limit here is "
            f"{limit / 1e9:,.1f} GB. {advice}"
        )
