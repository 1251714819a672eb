"""A Layout as the scene's tensor: addresses in cells, an inverse plan, and colours."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd

from ..engine.inverse import Plan, make_plan
from ..engine.layout import Layout
from ..scene import Axis, Ramp, Tensor
from ..scene.cells import extent
from .describe import distance
from .words import axes_text, size_text


def axis_colours(layout: Layout) -> list[int]:
    """Colour the axes by their order in memory, which a permutation does not change."""
    strides = layout.byte_strides or (0,) * len(layout.shape)
    order = sorted(range(len(strides)), key=lambda a: (-abs(strides[a]), -layout.shape[a]))
    return [order.index(axis) for axis in range(len(order))]


def make_tensor(
    layout: Layout, name: str, names: Sequence[str], colours: Sequence[int], overlap: bool | None
) -> Tensor:
    size, byte_strides = layout.dtype.itemsize, layout.byte_strides or ()
    # The stride of a length-1 axis is never taken, so it cannot misalign an element.
    taken = [stride for stride, n in zip(byte_strides, layout.shape, strict=True) if n > 1]
    cell = size if gcd(size, layout.byte_offset, *taken) == size else 1
    strides = [stride // cell if stride % cell == 0 else 0 for stride in byte_strides]
    plan = make_plan(layout.shape, strides, layout.byte_offset // cell)
    axes: list[Axis] = [
        {
            "name": names[axis],
            "length": length,
            "stride": strides[axis],
            "colour": colours[axis],
            "hint": _hint(axes_text([axis], names), length, byte_strides[axis], size),
        }
        for axis, length in enumerate(layout.shape)
    ]
    return {
        "name": name,
        "axes": axes,
        "offset": layout.byte_offset // cell,
        "cellBytes": cell,
        "width": size // cell,
        "buffer": -(-layout.buffer.nbytes // cell),
        "overlap": overlap,
        "lowest": plan.lowest,
        "digits": list(plan.digits),
        "ramps": _ramps(plan),
    }


def share_ramp(tensors: Sequence[Tensor]) -> None:
    """Give views of one buffer one ramp, so that an address has one colour in all of them."""
    if len(tensors) < 2:
        return
    first = tensors[0]["ramps"][0]
    for tensor in tensors:
        size = tensor["cellBytes"]
        ends = [at * each["cellBytes"] // size for each in tensors for at in extent(each)]
        run = max(1, first["run"] * tensors[0]["cellBytes"] // size)
        base = min(ends) // run * run
        runs = -((base - max(ends)) // run)
        tensor["ramps"] = [{"label": "run", "base": base, "run": run, "runs": runs, "shades": run}]


def _hint(axis: str, length: int, byte_stride: int, itemsize: int) -> str:
    if length < 2:
        return f"No step is ever taken along {axis}, so its stride does not matter."
    if byte_stride == 0:
        return f"One step along {axis} stays at the same address: its stride is 0."
    far = distance(abs(byte_stride), itemsize)
    if byte_stride % itemsize == 0:
        far += f" ({size_text(abs(byte_stride))})"
    return f"One step along {axis} moves {'back ' * (byte_stride < 0)}{far}."


def _ramps(plan: Plan) -> list[Ramp]:
    """A run is the shortest stretch of memory that the slower axes move by whole multiples of."""
    reach = plan.highest - plan.lowest
    plain: Ramp = {
        "label": "address",
        "base": plan.lowest,
        "run": 1,
        "runs": reach + 1,
        "shades": 1,
    }
    for cut in range(len(plan.digits) - 1, 0, -1):
        outer = plan.digits[:cut]
        run, shades = gcd(*[digit.stride for digit in outer]), outer[-1].reach + 1
        if run >= shades:
            runs = reach // run + 1
            return [
                {"label": "run", "base": plan.lowest, "run": run, "runs": runs, "shades": shades},
                plain,
            ]
    return [plain]
