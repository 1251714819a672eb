"""A Shape is what a system declares about an array, kept as it was declared."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from .dtypes import DType

Dim = int | str  # a fixed length, or the name of a symbolic one

PACKED = "Several of its elements share each byte, which strides do not describe."


class Buffer(NamedTuple):
    """A whole allocation. It holds no reference to the memory that it describes."""

    nbytes: int
    key: tuple[str, int] | None = None  # device and start; None for a buffer that is only imagined


class Origin(NamedTuple):
    """Where a value came from: whose rules apply, and what had to be assumed."""

    system: str = "numpy"
    device: str | None = None
    assumed: tuple[str, ...] = ()  # of "dtype", "layout" and "storage"
    notes: tuple[str, ...] = ()

    def noting(self, note: str, assumed: str | None = None) -> Origin:
        return self._replace(
            notes=(*self.notes, note), assumed=(*self.assumed, assumed) if assumed else self.assumed
        )


def in_elements(amounts: tuple[int, ...], itemsize: int) -> tuple[int, ...] | None:
    """Convert byte counts to element counts; None where no whole numbers say them."""
    if itemsize == 0 or any(amount % itemsize for amount in amounts):
        return None
    return tuple([amount // itemsize for amount in amounts])


@dataclass(frozen=True, slots=True)
class Shape:
    """Element type, dimensions, and the layout in the form that its system states it."""

    dims: tuple[Dim, ...]
    dtype: DType
    byte_strides: tuple[int, ...] | None = None
    byte_offset: int = 0
    minor_to_major: tuple[int, ...] | None = None
    tiles: tuple[tuple[int, ...], ...] = ()
    origin: Origin = field(default=Origin(), compare=False)
    buffer: Buffer | None = field(default=None, compare=False)
    obstacle: str | None = field(default=None, compare=False)  # why it has no Layout

    @property
    def strides(self) -> tuple[int, ...] | None:
        """Strides in elements; None if there are none, or they are not whole elements."""
        if self.byte_strides is None:
            return None
        return in_elements(self.byte_strides, self.dtype.itemsize)

    @property
    def offset(self) -> int | None:
        """Elements from the start of the buffer to the first index; None if not whole."""
        whole = in_elements((self.byte_offset,), self.dtype.itemsize)
        return whole[0] if whole else None

    @property
    def system(self) -> str:
        return self.origin.system

    def __repr__(self) -> str:
        parts = [f"{self.dtype} {self.dims}"]
        if self.byte_strides is not None:
            parts.append(placement_text(self.byte_strides, self.byte_offset, self.dtype.itemsize))
        if self.minor_to_major is not None:
            parts.append(f"minor_to_major={self.minor_to_major}")
        if self.tiles:
            parts.append(f"tiles={self.tiles}")
        return f"Shape({', '.join(parts)})"


def placement_text(byte_strides: tuple[int, ...], byte_offset: int, itemsize: int) -> str:
    """Strides and offset for a repr: in elements where they are whole, else in bytes."""
    whole = in_elements((*byte_strides, byte_offset), itemsize)
    unit, (*strides, offset) = ("", whole) if whole else ("byte_", (*byte_strides, byte_offset))
    return f"{unit}strides={tuple(strides)}" + (f", {unit}offset={offset}" if offset else "")
