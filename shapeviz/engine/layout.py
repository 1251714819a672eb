"""A Layout is a function from index to byte address, described by a handful of integers.

The first stage is `start + sum(index * step)`. For a strided layout that is all, and the steps are
its byte strides. Views change only this stage, so they work whatever stages follow it.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import views
from .census import Census, byte_extent, take_census
from .dtypes import DType
from .errors import NoLayoutError, ShapeError, brief, whole_number
from .inverse import make_plan, search
from .limits import MAX_SPAN, check_allocation, checked_lengths
from .selection import Selection
from .shape import Buffer, Origin, Shape, in_elements, placement_text
from .stages import Stage, dense_strides, run
from .views import Ints

Unit = Literal["elements", "bytes"]


class Layout:
    """Where each index lies in a buffer. Immutable; make one with `shapeviz.layout`."""

    __slots__ = ("_common", "_shape", "_start", "_steps")
    __iter__ = None  # `[key]` makes views; it does not list elements.

    def __init__(
        self,
        shape: Ints,
        steps: Ints,
        start: int,
        dtype: DType,
        buffer: Buffer,
        origin: Origin,
        stages: tuple[Stage, ...] = (),
    ) -> None:
        self._shape, self._steps, self._start = shape, steps, start
        self._common = dtype, buffer, origin, stages

    @property
    def shape(self) -> Ints:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._common[0]

    @property
    def buffer(self) -> Buffer:
        return self._common[1]

    @property
    def origin(self) -> Origin:
        return self._common[2]

    @property
    def stages(self) -> tuple[Stage, ...]:
        """The stages after the first; empty for a strided layout."""
        return self._common[3]

    @property
    def steps(self) -> Ints:
        """The first stage's step for each axis."""
        return self._steps

    @property
    def byte_strides(self) -> Ints | None:
        return None if self.stages else self._steps

    @property
    def byte_offset(self) -> int:
        return run(self.stages, self._start)

    @property
    def strides(self) -> Ints | None:
        """Strides in elements; None where no whole numbers say them."""
        return None if self.stages else in_elements(self._steps, self.dtype.itemsize)

    @property
    def offset(self) -> int | None:
        """Elements from the start of the buffer to the first index; None if not whole."""
        whole = in_elements((self.byte_offset,), self.dtype.itemsize)
        return whole[0] if whole else None

    # Addresses

    def address(self, index: int | Sequence[int], unit: Unit = "elements") -> int:
        """How far the element at `index` is from the start of the buffer."""
        positions = index if isinstance(index, tuple | list | np.ndarray) else (index,)
        if len(positions) != len(self._shape):
            rank = len(self._shape)
            raise ShapeError(f"An index of length {len(positions)} does not fit rank {rank}.")
        total = self._start
        for axis, position in enumerate(positions):
            total += views.resolve_position(position, axis, self._shape[axis]) * self._steps[axis]
        total = run(self.stages, total)
        return total // self._unit_size(unit, total)

    def addresses(self, unit: Unit = "elements") -> NDArray[np.int64]:
        """The address of every index, as an array of this shape."""
        count = prod(self._shape)
        check_allocation(count * (32 if self.stages else 8), "Listing every address")
        if count == 0:
            self._unit_size(unit)
            if prod(filter(None, self._shape)) * 8 >= MAX_SPAN:
                raise ShapeError(f"NumPy cannot make even an empty array of shape {self._shape}.")
            return np.empty(self._shape, np.int64)
        steps = [s if n > 1 else 0 for n, s in zip(self._shape, self._steps, strict=True)]
        if self.stages:
            listed = run(self.stages, _sums(self._shape, steps, self._start))
            size = self._unit_size(unit, int(np.gcd.reduce(listed)))
            return np.reshape(listed // size, self._shape)
        size = self._unit_size(unit, self._start, *steps)
        listed = _sums(self._shape, [step // size for step in steps], self._start // size)
        return listed.reshape(self._shape)

    def indices_at(self, address: int, unit: Unit = "elements") -> Selection:
        """The indices whose address this is: none, one or many."""
        target = whole_number(address, "An address") * self._unit_size(unit)
        found = search(make_plan(self._shape, self._strided(), self._start), target, target)
        if not found.complete:
            raise ShapeError(
                f"The indices at address {address} are unknown: the search for them ran past "
                "its limit of 100,000 steps.",
                address=address,
            )
        return Selection(found.boxes)

    def census(self) -> Census:
        """The bytes spanned and used, and whether there are gaps or overlap."""
        return take_census(self._shape, self._strided(), self._start, self.dtype.itemsize)

    # Views

    def transpose(self, *axes: Any) -> Layout:
        """Reorder the axes, as NumPy does. With none given, reverse them."""
        shape, steps = self._shape, self._steps
        if not axes or axes[0] is None:
            return self.restride(shape[::-1], steps[::-1], self._start)
        order = views.resolve_permutation(_unpack(axes), len(shape))
        return self.restride(
            tuple([shape[axis] for axis in order]),
            tuple([steps[axis] for axis in order]),
            self._start,
        )

    def __getitem__(self, key: Any) -> Layout:
        shape, steps, moved = views.indexed(self._shape, self._steps, key)
        return self.restride(shape, steps, self._start + moved)

    def view(self, *shape: Any) -> Layout:
        """Reshape without moving an element. If no strides can, name the `blocking_axes`."""
        target = views.resolve_reshape(self._shape, _unpack(shape))
        size = self.dtype.itemsize
        if 0 in target:
            return self.restride(target, dense_strides(target, step=size), self._start)
        steps = views.view_strides(self._shape, self._steps, target, size)
        if steps is None:
            raise self._view_error(target)
        return self.restride(target, steps, self._start)

    def broadcast_to(self, *shape: Any) -> Layout:
        target = checked_lengths(_unpack(shape))
        steps = views.broadcast_strides(self._shape, self._steps, target)
        return self.restride(target, steps, self._start)

    def with_origin(self, origin: Origin) -> Layout:
        dtype, buffer, _, stages = self._common
        return Layout(self._shape, self._steps, self._start, dtype, buffer, origin, stages)

    def to_shape(self) -> Shape:
        return Shape(
            self._shape,
            self.dtype,
            self._strided(),
            self._start,
            origin=self.origin,
            buffer=self.buffer,
        )

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Layout) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        placement = placement_text(self._steps, self._start, self.dtype.itemsize)
        if self.stages:
            placement = f"steps={self._steps}, start={self._start}, stages={self.stages}"
        return f"Layout({self.dtype} {self._shape}, {placement})"

    def _key(self) -> tuple[object, ...]:
        return self._shape, self._steps, self._start, self.dtype, self.stages

    def restride(self, shape: Ints, steps: Ints, start: int) -> Layout:
        """Another view of the same buffer, in bytes. Nothing is checked."""
        view = object.__new__(Layout)
        view._shape, view._steps, view._start, view._common = shape, steps, start, self._common
        return view

    def _strided(self) -> Ints:
        if self.stages:
            raise ShapeError("This needs a strided layout, and no strides describe this one.")
        return self._steps

    def _unit_size(self, unit: Unit, *amounts: int) -> int:
        """The bytes in one `unit`, which must divide each of the amounts."""
        if unit == "bytes":
            return 1
        if unit != "elements":
            raise ShapeError(f'The unit is "elements" or "bytes", not {brief(unit)}.')
        size = self.dtype.itemsize
        if in_elements(amounts, size) is None:
            raise ShapeError(
                f'These addresses are not whole numbers of {size}-byte elements. Pass unit="bytes".'
            )
        return size

    def _view_error(self, target: Ints) -> ShapeError:
        pairs = views.blocking_axes(self._shape, self._steps, target)
        outer, inner = pairs[0]
        strides, unit = (self.strides, "") if self.strides else (self._steps, " bytes")
        return ShapeError(
            f"{self._shape} cannot be viewed as {target}: merging axes {outer} and {inner} needs "
            f"stride[{outer}] = {self._shape[inner]}×{strides[inner]} = "
            f"{self._shape[inner] * strides[inner]}{unit}; it is {strides[outer]}.",
            blocking_axes=[list(pair) for pair in pairs],
        )


def lower(shape: Shape) -> Layout:
    """Turn what a system declares into addresses."""
    if shape.obstacle:
        raise NoLayoutError(shape.obstacle)
    lengths = tuple([dim for dim in shape.dims if isinstance(dim, int)])
    if len(lengths) < len(shape.dims):
        raise NoLayoutError("Some lengths are symbolic, so the elements have no addresses yet.")
    if shape.tiles:
        raise NoLayoutError(f"It is stored in tiles of {shape.tiles}, which no strides describe.")
    size, start, steps = shape.dtype.itemsize, shape.byte_offset, shape.byte_strides
    if steps is None:
        steps = dense_strides(lengths, shape.minor_to_major, size)
    low, high = byte_extent(lengths, steps, start, size)
    if max(high, 0) - min(low, 0) >= MAX_SPAN:
        raise NoLayoutError("It spans 2^63 bytes or more, which is past the limit of a layout.")
    if low < 0 and shape.buffer is None:
        needed = -((low - start) // size)
        raise ShapeError(
            f"The layout reaches {-low:,} bytes before the start of its buffer. "
            f"Give it an offset of at least {needed}.",
            offset=needed,
        )
    return Layout(lengths, steps, start, shape.dtype, shape.buffer or Buffer(high), shape.origin)


def _unpack(arguments: tuple[Any, ...]) -> Sequence[Any]:
    """Accept both `f(2, 3)` and `f((2, 3))`."""
    if len(arguments) == 1 and isinstance(arguments[0], tuple | list | range | np.ndarray):
        return arguments[0]  # type: ignore[return-value]
    return arguments


def _sums(lengths: Sequence[int], steps: Sequence[int], start: int) -> NDArray[np.int64]:
    """`start + sum(index * steps)` in row-major order, written in one pass over the output."""
    if not lengths:
        return np.array([start], np.int64)
    length, step = lengths[0], steps[0]
    if length == 1:
        return _sums(lengths[1:], steps[1:], start)
    # Repeat a block of a few thousand sums, so that NumPy's inner loop is long at any shape.
    block = _sums(lengths[1:], steps[1:], start)
    inner, rows = len(block), min(length, max(1, 8192 // len(block)))
    if rows > 1:
        block = np.add.outer(np.arange(rows, dtype=np.int64) * step, block).reshape(-1)
    listed = np.empty(length * inner, np.int64)
    whole, rest = divmod(len(listed), len(block))
    shifts = np.arange(0, length, rows, dtype=np.int64) * step
    np.add(shifts[:whole, None], block, out=listed[: len(listed) - rest].reshape(whole, -1))
    listed[len(listed) - rest :] = block[:rest] + shifts[-1]
    return listed
