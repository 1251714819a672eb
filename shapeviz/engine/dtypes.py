"""An element type is its NumPy name, together with its size."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np


class DType(str):
    """An element type. It equals its name, such as "float32", and knows its `itemsize`."""

    itemsize: int

    def __new__(cls, name: str, itemsize: int) -> DType:
        self = super().__new__(cls, name)
        self.itemsize = itemsize
        return self

    def __getnewargs__(self) -> tuple[str, int]:  # type: ignore[override]
        return self.name, self.itemsize

    @property
    def name(self) -> str:
        return str(self)


FLOAT32 = DType("float32", 4)


@lru_cache(maxsize=128)  # NumPy builds a dtype's name in Python, which is slow.
def from_numpy(dtype: np.dtype[Any]) -> DType:
    return DType(dtype.name, dtype.itemsize)
