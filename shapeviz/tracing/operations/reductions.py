"""Reductions, where an element of the result comes from all those along some axes."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...engine.dtypes import DType
from ...engine.relation import along, reading
from ...systems import orders
from ...systems.promotion import BOOL, COMPLEX, FLOAT, INTEGER, category, default_dtype, stored
from ..refusals import DTYPE, VALUE, Refusal
from ..values import Value, allocate
from .elementwise import RULES, apply, probe_numpy
from .table import (
    EVERYWHERE,
    FUNCTIONAL,
    NUMPY_METHODS,
    NUMPY_STYLE,
    TORCH_BOTH,
    axes_of,
    axis_of,
    dtype_of,
    operation,
)

_EXTREMES = "max", "min", "argmax", "argmin"


class Extremes(NamedTuple):
    """What PyTorch's `max` and `min` give along an axis."""

    values: Value
    indices: Value


def reduce(
    name: str, x: Value, axis: Any = None, keepdims: Any = False, dtype: Any = None
) -> Value:
    axes = _axes(name, x, axis)
    new = _result_type(name, x) if dtype is None else dtype_of(x.system, dtype)
    if name in _EXTREMES and any(x.shape[at] == 0 for at in axes):
        whole = axis in (None, (), []) and not name.startswith("arg")
        errors = "ValueError", "RuntimeError" if whole else "IndexError", "ValueError"
        raise Refusal(x.system, errors, f"There is no {name} of no elements.")
    shown = [at for at in range(x.rank) if keepdims or at not in axes]
    lengths = tuple([1 if at in axes else x.shape[at] for at in shown])
    maps = [
        along(len(shown) + axes.index(a) if a in axes else shown.index(a)) for a in range(x.rank)
    ]
    piece = reading(lengths, maps, tuple([x.shape[at] for at in axes]))
    order = None
    if x.system in ("numpy", "cupy") and not name.startswith("arg"):
        loop = orders.numpy_iteration([orders.aligned(x.layout, x.rank)], x.rank)
        order = [shown.index(at) for at in loop if at in shown]
    result = allocate(x.layout.origin, lengths, new, [(x, piece)], order=order, computed=True)
    result.scalar = x.system == "numpy" and not lengths
    result.weak = x.weak and name in ("max", "min")
    return result


def _axes(name: str, x: Value, axis: Any) -> list[int]:
    if x.rank == 0 and x.system == "numpy" and axis in (0, -1) and name != "mean":
        return []
    if axis is None or (x.system == "torch" and axis in ((), []) and name not in ("any", "all")):
        return list(range(x.rank))
    axes = [axis_of(x, axis)] if name.startswith("arg") else axes_of(x, axis)
    return [at for at in axes if at < x.rank]


def _result_type(name: str, x: Value) -> DType:
    system, kind = x.system, category(x.dtype)
    if system in ("numpy", "cupy"):
        return probe_numpy(system, getattr(np, name), [x])
    if name in ("any", "all"):
        return x.dtype if (system, x.dtype) == ("torch", "uint8") else default_dtype(system, BOOL)
    refused = {"mean": (BOOL, INTEGER), "argmax": (BOOL, COMPLEX), "argmin": (BOOL, COMPLEX)}
    refused |= {"max": (COMPLEX, COMPLEX), "min": (COMPLEX, COMPLEX)}
    if system == "jax":
        refused = {"argmax": (COMPLEX, COMPLEX), "argmin": (COMPLEX, COMPLEX)}
    if kind in refused.get(name, ()):
        raise Refusal(system, DTYPE, f"There is no {name} of {x.dtype}.")
    if name.startswith("arg"):
        return default_dtype(system, INTEGER)
    if kind >= FLOAT or name in _EXTREMES:
        return x.dtype
    if name == "mean":
        return stored(system, "float64" if x.dtype.itemsize == 8 else "float32")
    return stored(system, "uint64" if system == "jax" and x.dtype[0] == "u" else "int64")


def _numpy_sum(
    name: str, x: Value, axis: Any = None, dtype: Any = None, *, keepdims: Any = False
) -> Value:
    return reduce(name, x, axis, keepdims, dtype)


def _torch_extreme(
    name: str, x: Value, axis: Any = None, keepdims: Any = False
) -> Value | Extremes:
    if isinstance(axis, Value):
        return apply(RULES[f"{name}imum"], x.system, x, axis)
    if axis is None:
        return reduce(name, x)
    values = reduce(name, x, axis_of(x, axis), keepdims)
    indices = allocate(x.layout.origin, values.shape, stored("torch", "int64"), values.sources)
    indices.computed = True
    return Extremes(values, indices)


@operation("softmax log_softmax", *TORCH_BOTH, FUNCTIONAL)
def softmax(x: Value, axis: Any) -> Value:
    at = axis_of(x, axis)
    if category(x.dtype) != FLOAT and x.count:
        raise Refusal(x.system, VALUE, f"PyTorch has no softmax of {x.dtype}.")
    maps = [along(x.rank if a == at else a) for a in range(x.rank)]
    piece = reading(x.shape, maps, x.shape[at : at + 1])
    return allocate(x.layout.origin, x.shape, x.dtype, [(x, piece)], computed=True)


for _name in ("sum", "prod", "mean"):
    operation(_name, *NUMPY_STYLE, *NUMPY_METHODS)(partial(_numpy_sum, _name))
    operation(_name, *TORCH_BOTH)(partial(reduce, _name))
for _name in ("any", "all", "argmax", "argmin"):
    operation(_name, *EVERYWHERE)(partial(reduce, _name))
for _name in ("max", "min"):
    operation(_name, *NUMPY_STYLE, *NUMPY_METHODS)(partial(reduce, _name))
    operation(f"a{_name}", *NUMPY_STYLE, *TORCH_BOTH)(partial(reduce, _name))
    operation(_name, *TORCH_BOTH)(partial(_torch_extreme, _name))
