"""A stage maps a number to a number. A chain of them states any layout that strides cannot."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Number = TypeVar("Number", int, NDArray[np.int64])


class Digits(NamedTuple):
    """Split a number into digits, slowest first, and sum each digit times its stride."""

    digits: tuple[tuple[int, int], ...]  # (extent, stride)
    offset: int = 0

    def apply(self, number: Number) -> Number:
        total = number * 0 + self.offset
        for extent, stride in reversed(self.digits):
            number, digit = divmod(number, extent)
            total = total + digit * stride
        return total


class Swizzle(NamedTuple):
    """XOR the `bits` bits that start at bit `base + shift` into those that start at `base`."""

    bits: int
    base: int
    shift: int

    def apply(self, number: Number) -> Number:
        mask = ((1 << self.bits) - 1) << self.base
        return number ^ ((number >> self.shift) & mask)


Stage = Digits | Swizzle


def run(stages: Iterable[Stage], number: Number) -> Number:
    for stage in stages:
        number = stage.apply(number)
    return number


def dense_strides(
    lengths: Sequence[int], fastest_first: Iterable[int] | None = None, step: int = 1
) -> tuple[int, ...]:
    """Gap-free strides, row-major by default. A length of 0 counts as 1."""
    strides = [0] * len(lengths)
    for axis in range(len(lengths) - 1, -1, -1) if fastest_first is None else fastest_first:
        strides[axis] = step
        step *= lengths[axis] or 1
    return tuple(strides)


def ravel(index: Sequence[int], lengths: Sequence[int]) -> int:
    """The position of an index in row-major order."""
    ordinal = 0
    for i, length in zip(index, lengths, strict=True):
        ordinal = ordinal * length + i
    return ordinal


def unravel(ordinal: int, lengths: Sequence[int]) -> tuple[int, ...]:
    index = []
    for length in reversed(lengths):
        ordinal, i = divmod(ordinal, length)
        index.append(i)
    return tuple(reversed(index))
