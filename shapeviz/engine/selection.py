"""A selection is a union of disjoint strided boxes, never a list of elements."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import islice
from math import gcd, prod
from typing import Any

from .errors import ShapeError
from .limits import MAX_BOXES
from .stages import unravel
from .views import expand_key, resolve_position, resolve_slice

Index = tuple[int, ...]
Box = tuple[range, ...]  # one ascending range for each axis


def extent(values: range) -> int:
    """Like `len`, which stops at 2^63."""
    return max(0, -((values.start - values.stop) // values.step))


def whole_box(lengths: Iterable[int]) -> Box:
    return tuple([range(length) for length in lengths])


def box_size(box: Box) -> int:
    return prod(map(extent, box))


def index_in(box: Box, position: int) -> Index:
    """The index at a position in the box's row-major order."""
    steps = unravel(position, [extent(values) for values in box])
    return tuple([values[step] for values, step in zip(box, steps, strict=True)])


def indices_of(box: Box) -> Iterator[Index]:
    return (index_in(box, position) for position in range(box_size(box)))


class Selection:
    """A set of indices. Iterating gives them in row-major order, without listing them first.

    `boxes` holds one `range` for each axis. If `exact` is false, the one box only encloses what
    was selected.
    """

    __slots__ = ("boxes", "exact")

    def __init__(self, boxes: Iterable[Box] = (), exact: bool = True) -> None:
        self.boxes = tuple([box for box in boxes if all(box)])
        self.exact = exact

    @classmethod
    def of(cls, value: Any, lengths: Sequence[int]) -> Selection:
        """Read None, a basic index, a list of them, or a Selection that fits `lengths`."""
        if value is None:
            return cls()
        exact = True
        if isinstance(value, Selection):
            if not all(_fits(box, lengths) for box in value.boxes):
                raise ShapeError(f"The selection does not fit the shape {tuple(lengths)}.")
            boxes, exact = list(value.boxes), value.exact
        else:
            boxes = [_box(key, lengths) for key in (value if isinstance(value, list) else [value])]
        return union(boxes, exact)

    @property
    def count(self) -> int:
        """The number of indices, exact at any size."""
        return sum(map(box_size, self.boxes))

    @property
    def keys(self) -> list[tuple[slice, ...]]:
        """One tuple of slices for each box, for `array[key]`."""
        return [tuple(slice(r.start, r[-1] + 1, r.step) for r in box) for box in self.boxes]

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return bool(self.boxes)

    def __iter__(self) -> Iterator[Index]:
        return heapq.merge(*map(indices_of, self.boxes))

    def __contains__(self, index: object) -> bool:
        if not isinstance(index, tuple):
            return False
        point = tuple(range(i, i + 1) for i in index)
        return any(len(box) == len(point) and _meet(box, point) for box in self.boxes)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Selection):
            if (self.exact, self.count) != (other.exact, other.count):
                return False
            pairs = ((a, b) for a in self.boxes for b in other.boxes if len(a) == len(b))
            return self.boxes == other.boxes or self.count == sum(
                box_size(tuple(map(common, a, b))) for a, b in pairs
            )
        if isinstance(other, list | Set):
            return self.count == len(other) and set(self) == set(other)
        return NotImplemented

    def __repr__(self) -> str:
        shown = [f"[{', '.join(map(_range_text, box))}]" for box in islice(self.boxes, 8)]
        if len(self.boxes) > 8:
            shown.append(f"and {len(self.boxes) - 8} more boxes")
        return f"Selection({'' if self.exact else 'bounding box '}{', '.join(shown)})"


def union(boxes: Sequence[Box], exact: bool = True) -> Selection:
    """Join boxes that may overlap. Past the limit of boxes, give their bounding box."""
    boxes = [box for box in boxes if all(box)]
    disjoint = _disjoint(boxes) if len(boxes) <= MAX_BOXES else None
    if disjoint is not None:
        return Selection(disjoint, exact)
    axes = zip(*boxes, strict=True)
    hull = tuple(range(min(r[0] for r in rs), max(r[-1] for r in rs) + 1) for rs in axes)
    return Selection([hull], exact=False)


def _disjoint(boxes: Sequence[Box]) -> list[Box] | None:
    kept: list[Box] = []
    for box in boxes:
        pieces = [box]
        for other in kept:
            rest = (part for piece in pieces for part in _without(piece, other))
            pieces = list(islice(rest, MAX_BOXES + 1))
            if len(kept) + len(pieces) > MAX_BOXES:
                return None
        kept += pieces
    return kept


def common(a: range, b: range) -> range:
    """The values in both ranges, by the Chinese remainder theorem."""
    low, stop = max(a.start, b.start), min(a.stop, b.stop)
    shared = gcd(a.step, b.step)
    if low >= stop or (b.start - a.start) % shared:
        return range(0)
    period = b.step // shared
    first = a.start + (b.start - a.start) // shared * pow(a.step // shared, -1, period) * a.step
    step = a.step * period
    return range(low + (first - low) % step, stop, step)


def _meet(a: Box, b: Box) -> bool:
    return all(map(common, a, b))


def _without(box: Box, other: Box) -> Iterator[Box]:
    if not _meet(box, other):
        yield box
        return
    shared = tuple(map(common, box, other))
    for axis, (values, cut) in enumerate(zip(box, shared, strict=True)):
        for rest in _range_without(values, cut):
            if rest:
                yield (*shared[:axis], rest, *box[axis + 1 :])


def _range_without(values: range, cut: range) -> Iterator[range]:
    """What is left of `values` without its sub-range `cut`, in as few ranges as we can."""
    step = values.step
    yield range(values.start, cut[0], step)
    yield range(cut[-1] + step, values.stop, step)
    if cut.step // step < extent(cut):
        starts = range(cut[0] + step, cut[0] + cut.step, step)
        yield from (range(start, cut[-1], cut.step) for start in starts)
    else:
        yield from (range(at + step, at + cut.step, step) for at in cut[:-1])


def _box(key: Any, lengths: Sequence[int]) -> Box:
    box: list[range] = []
    for part in expand_key(key, len(lengths)):
        if part is None:
            continue
        axis = len(box)
        if isinstance(part, slice):
            start, count, step = resolve_slice(part, axis, lengths[axis])
        else:
            start, count, step = resolve_position(part, axis, lengths[axis]), 1, 1
        values = range(start, start + count * step, step)
        box.append(values if step > 0 else values[::-1])
    return tuple(box)


def _fits(box: Box, lengths: Sequence[int]) -> bool:
    return len(box) == len(lengths) and all(
        r.step > 0 and r[0] >= 0 and r[-1] < n for r, n in zip(box, lengths, strict=True)
    )


def _range_text(values: range) -> str:
    if extent(values) == 1:
        return str(values.start)
    return f"{values.start}:{values[-1] + 1}" + (f":{values.step}" if values.step > 1 else "")
