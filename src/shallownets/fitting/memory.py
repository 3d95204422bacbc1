"""Refuse a fit that cannot have the memory that it needs, before it allocates any."""

from contextlib import suppress
from pathlib import Path

import psutil

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_NEGLIGIBLE = 1e8  # bytes for which looking up the limit would take longer than the fit


def memory_limit() -> float:
    """In bytes: the least of the machine's memory, the container's, and the address space that is left."""
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # There is no such file, or it says "max".
            limits.append(int(Path(path).read_text()))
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
