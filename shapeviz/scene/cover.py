"""Which cells of folded memory a layout covers, row by row. `js/src/cover.ts` is the twin.

A pattern too fine to draw becomes a solid block with a density, so it makes no moiré.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import prod
from typing import NamedTuple


class Cover(NamedTuple):
    solid: int  # cells in each run
    levels: list[tuple[int, int, int]]  # extent, stride and inner span, narrowest first
    span: int
    density: float  # the share of the runs' cells that are really used


def blur(
    digits: Iterable[tuple[int, int]], width: int, wrap: int, fine_columns: int, fine_rows: int
) -> Cover:
    """`digits` are (extent, stride), narrowest first. Steps up to the fine ones cannot be seen."""
    solid = span = width
    levels: list[tuple[int, int, int]] = []
    density = 1.0
    for extent, stride in digits:
        grown = span + (extent - 1) * stride
        fine_down = fine_rows > 1 and stride <= fine_rows * wrap and grown > wrap
        stacked = bool(levels) and levels[-1][1] == wrap
        if not levels and stride <= solid:
            solid = grown
        elif fine_down and stride % wrap == 0 and (span <= wrap or stacked):
            had, _, inner = levels.pop() if stacked else (1, 0, span)
            rows = had + (extent - 1) * (stride // wrap)
            density *= min(1, had * extent / rows)
            levels.append((rows, wrap, inner))
        elif stride <= fine_columns or (fine_down and wrap % stride):
            density *= min(1, solid * extent * prod(level[0] for level in levels) / grown)
            solid, levels = grown, []
        else:
            levels.append((extent, stride, span))
        span = grown
    return Cover(solid, levels, span, density)


def runs(cover: Cover, low: int, high: int, steps: int = 2000) -> Iterator[tuple[int, int] | None]:
    """The runs that meet the cells from `low` up to `high`, counted from the lowest address.

    A last None says that the steps ran out, so the rest is unknown.
    """
    pending = [(len(cover.levels), iter((0,)))]
    while pending:
        depth, starts = pending[-1]
        if (start := next(starts, None)) is None:
            pending.pop()
        elif (steps := steps - 1) < 0:
            yield None
            return
        elif depth:
            extent, stride, inner = cover.levels[depth - 1]
            first = max(0, (low - start - inner) // stride + 1)
            stop = min(start + extent * stride, high)
            pending.append((depth - 1, iter(range(start + first * stride, stop, stride))))
        elif start < high and start + cover.solid > low:
            yield max(start, low), min(start + cover.solid, high)


def opacity(density: float) -> float:
    """A sparse pattern stays visible, and never looks solid."""
    return 1 if density == 1 else 0.4 + 0.4 * density
