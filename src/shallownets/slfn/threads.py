"""Work on several cores whose result does not depend on how many there are.

BLAS splits a sum differently for each thread count. So BLAS is held to one thread, and the threads that it
was allowed (by OMP_NUM_THREADS or threadpoolctl) each take whole blocks of rows, added up in a fixed order.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# BLAS's thread limit belongs to the whole process, so only the last Python thread to finish may restore it.
_lock = RLock()
_holders: list[object] = []
_own_limits: dict[str, int] = {}  # by library path, while there are holders


@cache
def _find_blas(scipy_loaded: bool) -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _blas() -> ThreadpoolController:
    """The search takes milliseconds, so it is repeated only once SciPy has brought its own BLAS."""
    return _find_blas("scipy.linalg" in sys.modules)


def _set_threads(library: Any, count: int) -> None:
    # From 3.8, threadpoolctl's public method does nothing in any Python thread but the first that called it.
    getattr(library, "_real_set_num_threads", library.set_num_threads)(count)


def _unlisted_threads() -> int:
    """The threads of a BLAS that threadpoolctl does not list, such as Apple's Accelerate."""
    settings = (os.environ.get(name, "") for name in ("VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS"))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(min([cores, *(int(value) for value in settings if value.isdecimal())]), 1)


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Hold BLAS to one thread, and give the number that it had. May be nested, and used as a decorator."""
    holder = object()
    try:
        with _lock:
            _holders.append(holder)
            for library in _blas().lib_controllers:
                _own_limits.setdefault(library.filepath, limit := library.num_threads)
                if limit > 1:
                    _set_threads(library, 1)
            allowed = min(_own_limits.values()) if _own_limits else _unlisted_threads()
        yield allowed
    finally:
        with _lock:
            _holders.remove(holder)
            if not _holders:
                for library in _blas().lib_controllers:
                    if (limit := _own_limits.pop(library.filepath, 1)) > 1:
                        _set_threads(library, limit)


def _start_worker(errors: Any) -> None:
    np.seterr(**errors)  # A new thread starts with NumPy's defaults,
    _blas().limit(limits=1)  # and, under MKL or OpenMP, with a limit of its own.


def ordered_map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map` on the allowed threads. Only a few results wait at a time, so memory does not grow with items."""
    with one_blas_thread() as allowed:
        threads = min(allowed, len(items))
        if threads <= 1:
            yield from map(function, items)
            return
        with ThreadPoolExecutor(threads, initializer=_start_worker, initargs=(np.geterr(),)) as pool:
            waiting: deque[Future[Result]] = deque()
            for item in items:
                waiting.append(pool.submit(function, item))
                if len(waiting) > 2 * threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
