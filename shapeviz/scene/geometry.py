"""Facet geometry: where nested axes put their cells. `js/src/geometry.ts` is the twin.

Positions count cells, and the gap between facets is a whole number of them.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, prod
from typing import NamedTuple

LEGIBLE = 13  # the least height, in pixels, of a cell with a label
FACET_PITCH = 8  # facets closer than this many pixels are drawn with no gap


class Level(NamedTuple):
    extent: int
    pitch: int  # from one value to the next
    size: int  # of one value, without the gap after it


class Side:
    """The rows or the columns of a grid: nested levels, outermost first."""

    __slots__ = ("count", "levels", "span")

    def __init__(self, extents: Sequence[int]) -> None:
        levels: list[Level] = []
        span, gap = 1, 0
        for extent in reversed(extents):
            if levels and extent > 1:
                gap = max(gap + 1, span // 12)
            levels.append(Level(extent, span + gap, span))
            span += (extent - 1) * (span + gap)
        self.levels, self.span, self.count = levels[::-1], span, prod(extents)

    def starts(self, depth: int) -> list[int]:
        """The position of each block that the first `depth` levels make."""
        starts = [0]
        for extent, pitch, _ in self.levels[:depth]:
            starts = [start + value * pitch for start in starts for value in range(extent)]
        return starts

    def gaps(self, scale: float) -> list[tuple[int, int]]:
        """The start and size of each gap between facets that is wide enough to draw."""
        found = []
        for depth, (extent, pitch, size) in enumerate(self.levels[:-1]):
            if extent > 1 and pitch * scale < FACET_PITCH:
                break
            found += [
                (start + value * pitch + size, pitch - size)
                for start in self.starts(depth)
                for value in range(extent - 1)
            ]
        return found

    def ticks(self, depth: int, scale: float, room: float) -> list[tuple[int, float]]:
        """The value and centre, in pixels, of each label on a level. A label needs `room`."""
        extent, pitch, size = self.levels[depth]
        periods = [outer.pitch for outer in self.levels[:depth] if outer.extent > 1]
        if periods and periods[-1] * scale < room:
            return []
        values = range(0, extent, round_step(room / (pitch * scale)))
        if periods and (periods[-1] - values[-1] * pitch) * scale < room:
            values = values[:-1]  # It would touch the first label of the next facet.
        return [
            (value, (start + value * pitch + size / 2) * scale)
            for start in self.starts(depth)
            for value in values
        ]


def round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20... that is at least `least`."""
    if least <= 1:
        return 1
    power: int = 10 ** (len(str(ceil(least))) - 1)
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


def whole_scale(
    columns: Side, rows: Side, cell: Sequence[int], width: float, height: float, fill: bool
) -> tuple[float, float]:
    """Pixels per cell, across and down, that show the whole grid.

    Cells stay square unless labels need the width, a thin side would vanish, or `fill` is set.
    """
    across, down = min(width / columns.span, cell[0]), min(height / rows.span, cell[1])
    square = min(across, down)
    if square >= LEGIBLE:
        return across, min(down, max(across, 22))
    if fill:
        return across, down
    return min(across, max(square, _least(columns))), min(down, max(square, _least(rows)))


def _least(side: Side) -> float:
    return max(150 / side.span, 56 / side.levels[-1].extent if side.levels else 0)


def contrast(period: float) -> float:
    """How much of a pattern to show. One that repeats within a few pixels fades to its mean."""
    return min(1, max(0, (period - 2) / 4))
