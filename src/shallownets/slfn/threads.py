"""Work on several cores whose result does not depend on how many there are.

BLAS splits a sum differently for each thread count. So BLAS is held to one thread, and the threads that it
was allowed (by OMP_NUM_THREADS or threadpoolctl) each take whole blocks of rows, added up in a fixed order.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# BLAS's limit belongs to the whole process, so the first to enter sets it and the last to leave lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_holders = 0
_allowed = 1


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Hold BLAS to one thread, and give the number that it had. May be nested, and used as a decorator."""
    global _holders, _allowed
    with _lock:
        if not _holders:
            _allowed = min((library.num_threads for library in _blas().lib_controllers), default=1)
            if _allowed > 1:
                _limit.enter_context(_blas().limit(limits=1))
        _holders += 1
    try:
        yield _allowed
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def ordered_map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map` on the allowed threads. Only a few results wait at a time, so memory does not grow with items."""
    with one_blas_thread() as allowed:
        threads = min(allowed, len(items))
        if threads <= 1:
            yield from map(function, items)
            return
        errors = np.geterr()  # A new thread would start with NumPy's defaults.
        with ThreadPoolExecutor(threads, initializer=lambda: np.seterr(**errors)) as pool:
            waiting: deque[Future[Result]] = deque()
            for item in items:
                waiting.append(pool.submit(function, item))
                if len(waiting) > 2 * threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
