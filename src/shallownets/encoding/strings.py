"""Operations on Arrow arrays of text, whose results are NumPy masks."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.encoding.rules import BLANKS

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Arrow releases the interpreter's lock. Its count of cores follows OMP_NUM_THREADS."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, items))


def holds(chunk: pa.StringArray, characters: bytes) -> bool:
    """False only if no cell has any of these bytes. Much quicker than a search cell by cell."""
    text = chunk.buffers()[2].to_pybytes()
    return any(character in text for character in characters)


def flags(booleans: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return booleans.to_numpy(zero_copy_only=False)


def matching(cells: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(cells, pattern))


def trimmed(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.utf8_trim(cells, BLANKS)


def among(cells: pa.Array | pa.ChunkedArray, words: Iterable[str]) -> np.ndarray:
    return flags(pc.is_in(cells, pa.array(list(words), pa.string())))


def is_blank(cells: pa.ChunkedArray) -> np.ndarray:
    return flags(pc.equal(trimmed(cells), ""))
