"""A relation joins the indices of a step's output to those of an input.

It is a list of pieces. Like a loop nest, a piece runs over a box of counters, and both indices are
sums of those counters. A counter that only the input uses is reduced over; one that only the output
uses is a repeat. Both directions are the same walk, which `js/src/flow/relation.ts` twins.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import gcd, prod
from operator import mul
from typing import NamedTuple

from .inverse import make_plan, search
from .selection import Box, common, extent, whole_box
from .views import Ints

Terms = tuple[tuple[int, int], ...]  # (counter, step)


class AxisMap(NamedTuple):
    """One entry of an index: `offset + sum(counter * step)`, looked up in `table` if it has one."""

    offset: int = 0
    terms: Terms = ()
    table: Ints | None = None


class Piece(NamedTuple):
    counters: Ints  # how far each one runs
    output: tuple[AxisMap, ...]
    input: tuple[AxisMap, ...]
    opaque: bool = False  # which elements are joined is unknown, so the piece joins them all


class TooScatteredError(Exception):
    """The answer takes more boxes or steps than were allowed."""


def along(counter: int, offset: int = 0, step: int = 1) -> AxisMap:
    return AxisMap(offset, ((counter, step),))


def identity(rank: int) -> tuple[AxisMap, ...]:
    return tuple([AxisMap(0, ((axis, 1),)) for axis in range(rank)])


def reading(lengths: Ints, maps: Sequence[AxisMap], free: Ints = ()) -> Piece:
    """Each output index reads the input at `maps`. Counters are its axes, then free ones."""
    return Piece(lengths + free, identity(len(lengths)), tuple(maps))


def opaque(output: Ints, source: Ints) -> Piece:
    maps = [along(len(output) + axis) for axis in range(len(source))]
    return reading(output, maps, source)._replace(opaque=True)


def stretching(output: Ints, source: Ints) -> Piece:
    """The piece of a right-aligned broadcast."""
    added = len(output) - len(source)
    maps = [AxisMap() if n == 1 else along(added + axis) for axis, n in enumerate(source)]
    return reading(output, maps)


def regrouping(output: Ints, source: Ints) -> Piece | None:
    """The piece of a non-empty reshape, if one set of digits splits the axes of both sides."""
    cuts = sorted({*_cuts(output), *_cuts(source)})
    if any(high % low for low, high in pairwise(cuts)):
        return None

    def maps(lengths: Ints) -> tuple[AxisMap, ...]:
        found = [
            AxisMap(0, tuple([(k, cut // low) for k, cut in enumerate(cuts) if low <= cut < high]))
            for low, high in pairwise(_cuts(lengths))
        ]
        return tuple(reversed(found))

    return Piece(tuple([high // low for low, high in pairwise(cuts)]), maps(output), maps(source))


def merged_lengths(a: Ints, b: Ints) -> Ints:
    """A shape that both `a` and `b` are splits of."""
    cuts = sorted(set(_cuts(a)) & set(_cuts(b)))
    return tuple([high // low for low, high in pairwise(cuts)][::-1])


def _cuts(lengths: Ints) -> list[int]:
    return list(accumulate(reversed(lengths), mul, initial=1))


def follow(piece: Piece, box: Box, most: int, forward: bool = False) -> list[Box]:
    """The input indices joined to a box of output ones, or the reverse. Boxes may overlap."""
    start, end = (piece.input, piece.output) if forward else (piece.output, piece.input)
    found: list[Box] = []
    for counters in _preimage(start, piece.counters, box, most):
        for reached in _image(end, counters):
            found.append(reached)
            if len(found) > most:
                raise TooScatteredError
    return found


def _image(maps: Sequence[AxisMap], counters: Box) -> Iterator[Box]:
    """Where counters that vary do not give one range, fix one of them at each value in turn."""
    ranges: list[range] = []
    used: set[int] = set()
    for offset, terms, table in maps:
        low, step, count = offset, 1, 1
        moving = []
        for counter, coefficient in terms:
            values = counters[counter]
            low += coefficient * (values[0] if coefficient > 0 else values[-1])
            if coefficient and extent(values) > 1:
                moving.append((abs(coefficient) * values.step, extent(values), counter))
        for stride, length, counter in sorted(moving):
            uneven = count > 1 and (stride % step or stride > step * count)
            if uneven or table is not None or counter in used:
                split = min((n, c) for _, n, c in moving)[1] if uneven else counter
                for value in counters[split]:
                    point = range(value, value + 1)
                    yield from _image(maps, (*counters[:split], point, *counters[split + 1 :]))
                return
            step = stride if count == 1 else step
            count += (length - 1) * (stride // step)
            used.add(counter)
        low = low if table is None else table[low]
        ranges.append(range(low, low + count * step, step))
    yield tuple(ranges)


def _preimage(maps: Sequence[AxisMap], counters: Ints, box: Box, most: int) -> list[Box]:
    found = [whole_box(counters)]
    for (offset, terms, table), values in zip(maps, box, strict=True):
        if table is None:
            options = _solve(offset, terms, counters, values, most)
        else:
            hits = [range(at, at + 1) for at, entry in enumerate(table) if entry in values]
            options = [one for hit in hits for one in _solve(offset, terms, counters, hit, most)]
        found = _meeting(found, options, most)
    return found


def _solve(offset: int, terms: Terms, counters: Ints, values: range, most: int) -> list[Box]:
    """The counters whose sum is one of `values`: those within its ends, and on its step."""
    steps = [0] * len(counters)
    for counter, step in terms:
        steps[counter] += step
    within = _search(counters, steps, offset, values[0], values[-1], most)
    period = values.step if extent(values) > 1 else 1
    wanted = (values[0] - offset) % period
    steps = [step % period if n > 1 else 0 for step, n in zip(steps, counters, strict=True)]
    stray = [counter for counter, step in enumerate(steps) if step]
    if len(stray) == 1:
        (counter,), shared = stray, gcd(max(steps), period)
        every = period // shared
        first = wanted // shared * pow(max(steps) // shared, -1, every) % every
        on_step = list(whole_box(counters))
        on_step[counter] = range(first, 0 if wanted % shared else counters[counter], every)
        return _meeting(within, [tuple(on_step)], most)
    sums = range(wanted, sum(map(prod, zip(steps, counters, strict=True))) + 1, period)
    if extent(sums) > most:
        raise TooScatteredError
    options = [one for total in sums for one in _search(counters, steps, 0, total, total, most)]
    return _meeting(within, options, most)


def _search(
    counters: Ints, steps: Sequence[int], offset: int, low: int, high: int, most: int
) -> list[Box]:
    boxes, complete = search(make_plan(counters, steps, offset), low, high, most, 8 * most)
    if not complete:
        raise TooScatteredError
    return boxes


def _meeting(boxes: list[Box], others: list[Box], most: int) -> list[Box]:
    if len(boxes) * len(others) > 16 * most:
        raise TooScatteredError
    met = (tuple(map(common, box, other)) for box in boxes for other in others)
    return [box for box in met if all(box)]
