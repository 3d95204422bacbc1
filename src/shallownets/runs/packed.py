"""Arrays as JSON, exactly and compactly."""

import base64
import zlib
from typing import Self

import numpy as np

from shallownets.common.typed import Model


def to_text(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 1)).decode()


def from_text(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text))


class Packed(Model, frozen=True):
    dtype: str
    shape: tuple[int, ...]
    data: str  # the bytes in C order, through zlib and Base64

    @classmethod
    def of(cls, array: np.ndarray) -> Self:
        return cls(dtype=array.dtype.str, shape=array.shape, data=to_text(array.tobytes()))

    def array(self) -> np.ndarray:
        return np.frombuffer(from_text(self.data), self.dtype).reshape(self.shape).copy()
