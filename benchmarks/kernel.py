"""From a call to a published mime bundle, inside a real kernel."""

import json
import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

import shapeviz as sv

from .measure import KINDS, SHAPES, array, table

_LARGEST_FOR_TENSOR_LAYOUTS = 24  # elements; it takes seconds at 32x32


@contextmanager
def kernel() -> Iterator[Callable[[str], Any]]:
    """Yields a function that runs code in a new kernel and reads the JSON that it last printed."""
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel(cwd=os.getcwd())

    def run(code: str) -> Any:
        messages: list[Any] = []
        reply = client.execute_interactive(code, output_hook=messages.append)["content"]
        if reply["status"] != "ok":
            raise RuntimeError(reply)
        printed = "".join(message["content"].get("text", "") for message in messages)
        return json.loads(printed.splitlines()[-1])

    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def time_bundle(draw: Callable[[], object], runs: int = 40) -> tuple[float, float]:
    """The median ms, and the kB, of all that `draw` displays. Sending it is left out."""
    from IPython.display import display
    from IPython.utils.capture import capture_output

    times: list[float] = []
    while len(times) < runs and sum(times) < 1:
        with capture_output() as captured:
            start = time.perf_counter()
            if (shown := draw()) is not None:
                display(shown)
            times.append(time.perf_counter() - start)
    bundles = json.dumps([out.data for out in captured.outputs], default=str, ensure_ascii=False)
    return 1e3 * statistics.median(times), len(bundles.encode()) / 1e3


def compare_show(shape: tuple[int, ...], kind: str) -> None:
    """Runs in the kernel."""
    import rainbow_tensor
    import tensor_layouts.viz
    import treescope

    x = array(shape, kind)
    draws: list[Callable[[], object]] = [lambda: sv.show(x)]
    if kind != "layout":
        draws.append(lambda: treescope.display(x, autovisualize=True, streaming=False))
        draws.append(lambda: rainbow_tensor.memory(x))
        if x.size <= _LARGEST_FOR_TENSOR_LAYOUTS:
            layout = tensor_layouts.Layout(shape, sv.layout(x).strides)
            draws.append(lambda: tensor_layouts.viz.draw_layout(layout, colorize=True))
    print(json.dumps(list(map(time_bundle, draws))))


def show() -> None:
    rows = []
    with kernel() as run:
        run("from benchmarks.kernel import compare_show; print(0)")
        for shape, kind in [*[(s, k) for s in SHAPES for k in KINDS], ((10**6, 10**6), "layout")]:
            (ours, size), *peers = run(f"compare_show({shape}, {kind!r})")
            times = [ms for ms, _ in peers]
            speed_up = min(times) / ours if times else "-"
            rows.append([shape, kind, ours, size, *times, *["-"] * (3 - len(times)), speed_up])
    header = ["shape", "input", "shapeviz", "kB", "treescope", "rainbow-tensor", "tensor-layouts"]
    table("`show` to a mime bundle in a kernel, ms", [*header, "speed-up"], rows)

    rows = []
    for shape in [(4, 6), (4096, 4096)]:
        with kernel() as run:
            run(f"import numpy, time; x = numpy.empty({shape}).T; print(0)")
            timed = "t = time.perf_counter(); import shapeviz; display(shapeviz.show(x))"
            rows.append([shape, run(f"{timed}; print(1e3 * (time.perf_counter() - t))")])
    table("The first call in a new kernel, with `import shapeviz`, ms", ["shape", "ms"], rows)


def compare_trace(shape: tuple[int, ...]) -> None:
    """Runs in the kernel. rainbow-tensor draws each step apart, given that step's operand."""
    import rainbow_tensor as rt
    from IPython.display import display

    x = array(shape, "sliced")
    a = x.swapaxes(-1, -2)
    b = a.reshape(shape[0], -1)
    c = b[:, ::2]
    d = c.T

    def theirs() -> None:
        display(rt.swapaxes(x, -1, -2), rt.reshape(a, b.shape), rt.index(b, np.s_[:, ::2]))
        display(rt.transpose(c), rt.sum(d, 1))

    text = f"x.swapaxes(-1, -2).reshape({shape[0]}, -1)[:, ::2].T.sum(1)"
    draws = [lambda: sv.trace(text, x=x), theirs]
    draws += [lambda: sv.broadcast(x, x[..., :1]), lambda: sv.compare(x, a)]
    print(json.dumps(list(map(time_bundle, draws))))


def trace() -> None:
    rows = []
    with kernel() as run:
        run("from benchmarks.kernel import compare_trace; print(0)")
        for shape in [(2, 3, 4), (4, 6, 8), (8, 32, 32), (16, 256, 256), (8, 12, 1024, 64)]:
            (ours, size), (theirs, _), (lined, _), (compared, _) = run(f"compare_trace({shape})")
            rows.append([shape, ours, size, theirs, theirs / ours, lined, compared])
    header = ["shape", "`trace`", "kB", "rainbow-tensor", "speed-up", "`broadcast`", "`compare`"]
    table("Five steps to a mime bundle in a kernel, ms", header, rows)
