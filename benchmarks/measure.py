"""Inputs, timing and tables that the sections share."""

import timeit
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

import shapeviz as sv

SHAPES = [(4, 6), (2, 3, 4), (32, 32), (256, 256), (8, 12, 1024, 64), (4096, 4096)]
KINDS = ["transposed", "sliced", "broadcast"]


def array(shape: tuple[int, ...], kind: str) -> Any:
    """Random float32 values of this shape. A kind of "layout" has no values."""
    if kind == "layout":
        return sv.layout(shape).transpose()
    draw = np.random.default_rng(0).random
    *outer, rows, columns = shape
    if kind == "transposed":
        return draw((*outer, columns, rows), np.float32).swapaxes(-1, -2)
    if kind == "sliced":
        return draw((*outer, 2 * rows, columns + 2), np.float32)[..., ::2, 1:-1]
    return np.broadcast_to(draw((*outer, 1, columns), np.float32), shape)


def seconds(run: Callable[[], object], budget: float = 0.3) -> float:
    """The time of one call, as the best of ten batches."""
    once = min(timeit.repeat(run, number=1, repeat=2))
    number = max(1, int(budget / 10 / once))
    return min(timeit.repeat(run, number=number, repeat=10 if once < budget else 2)) / number


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def text(cell: object) -> str:
        if not isinstance(cell, float):
            return str(cell)
        return f"{cell:,.0f}" if cell >= 100 else f"{cell:.1f}" if cell >= 1 else f"{cell:.2f}"

    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(text, row))} |", flush=True)
