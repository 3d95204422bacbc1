"""Numba compilation, with a cache that notices edits to other files."""

import os
from collections.abc import Callable
from typing import Any

import numba

from shallownets.jobs.tracing import NUMBA_CACHE_VARIABLE, source_digest


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached on disk if possible, and free of the GIL. Division by zero gives inf."""
    # Unless it is inlined, a callee has two versions that may round differently: its own, which the process
    # that compiles it uses, and one in its caller's cache file. A seed would then give two models.
    options = {"cache": True, "nogil": True, "forceinline": True, "error_model": "numpy", **options}

    def decorate(function: Callable[..., Any]) -> Any:
        # Numba checks only the function's own file, so it would serve old machine code after an edit
        # to something that the function calls. Its cache files are named after the qualified name.
        function.__qualname__ += f"_{source_digest(function.__module__)}"
        usual = numba.config.CACHE_DIR  # type: ignore[attr-defined]
        numba.config.CACHE_DIR = os.environ.get(NUMBA_CACHE_VARIABLE, usual)  # type: ignore[attr-defined]
        try:
            return numba.njit(**options)(function)
        except RuntimeError:  # Numba found no folder that it can write to.
            uncached: dict[str, Any] = {**options, "cache": False}
            return numba.njit(**uncached)(function)
        finally:
            numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]

    return decorate
