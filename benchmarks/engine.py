"""What needs no kernel and no browser."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import tensor_layouts as tl

import shapeviz as sv

from .measure import array, seconds, table


def imports() -> None:
    code = (
        "from time import perf_counter as now\n"
        "a = now(); import numpy; b = now(); import shapeviz; print(b - a, now() - b)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", code]).split() for _ in range(7)]
    best = [1e3 * min(map(float, column)) for column in zip(*runs, strict=True)]
    table("Import, ms", ["NumPy", "then shapeviz"], [best])


def operations() -> None:
    shape, order, merged = (8, 12, 1024, 64), (0, 2, 1, 3), (96, 1024, 64)
    ours = sv.layout(shape)
    theirs = tl.Layout(shape, ours.strides)
    # CuTe's first mode is the fastest, so its reshape is stated on reversed modes.
    mirrored, target = tl.Layout(shape[::-1], ours.strides[::-1]), tl.Layout(merged[::-1])
    halves = tl.Layout(8, 1), tl.Layout(512, 2), tl.Layout(64, 1)
    pairs = {
        "transpose": (
            lambda: ours.transpose(order),
            lambda: tl.Layout(*[tl.mode(theirs, axis) for axis in order]),
        ),
        "slice": (
            lambda: ours[:, 3, ::2],
            lambda: tl.compose(tl.slice_and_offset((None, 3, None, None), theirs)[0], halves),
        ),
        "view": (lambda: ours.view(merged), lambda: tl.compose(mirrored, target)),
    }
    times = {name: [1e6 * seconds(run) for run in pair] for name, pair in pairs.items()}
    rows = [[name, a, b, b / a] for name, (a, b) in times.items()]
    table(f"One operation on {shape}, µs", ["", "shapeviz", "tensor-layouts", "speed-up"], rows)


def addresses() -> None:
    rows = []
    for shape in [(2048, 2048), (3, 1_400_000), (8, 12, 64, 700), (4_000_000,)]:
        layout = sv.layout(shape).transpose()
        ours, fill = seconds(layout.addresses), seconds(partial(np.full, shape, 7, np.int64))
        rows.append([layout.shape, 1e3 * ours, 1e3 * fill, ours / fill])
    table(
        "`addresses()` of a transposed layout, ms", ["shape", "shapeviz", "np.full", "ratio"], rows
    )


def exports() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ways = [str, sv.Figure.to_html, sv.Figure.to_svg]
        ways += [partial(sv.Figure.save, path=Path(folder, f"x.{kind}")) for kind in ("png", "pdf")]
        rows = []
        for shape in [(4, 6), (32, 32), (4096, 4096), (10**6, 10**6)]:
            x = array(shape, "layout")
            rows.append([shape, *[1e3 * seconds(lambda: way(sv.show(x))) for way in ways]])  # noqa: B023
    table("`show` to an export, ms", ["shape", "text", "HTML", "SVG", "PNG", "PDF"], rows)
