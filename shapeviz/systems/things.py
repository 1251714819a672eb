"""Any thing that a user passes becomes a Shape or a Layout, without a look at its data."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..engine import dtypes
from ..engine.dtypes import FLOAT32, DType
from ..engine.errors import ShapeError, brief, whole_number
from ..engine.layout import Layout, lower
from ..engine.limits import MAX_SPAN, checked_lengths
from ..engine.shape import Origin, Shape
from . import SYSTEMS, cupy, jax, numpy, protocols, resolve_system, torch


def shape(thing: Any, *, system: str | None = None) -> Shape:
    """The element type, dimensions and declared layout of an array, tuple, Shape or Layout."""
    found = _read(thing)
    if system is None:
        return found
    return replace(found, origin=found.origin._replace(system=resolve_system(system)))


def layout(
    thing: Any,
    strides: Sequence[int] | None = None,
    offset: int = 0,
    dtype: Any = None,
    *,
    system: str | None = None,
) -> Layout:
    """The map from index to address of any thing.

    `strides`, `offset` (both in elements) and `dtype` describe a layout of your own, with the
    thing's lengths, in a buffer just large enough for it.
    """
    offset = whole_number(offset, "The offset")
    if strides is None and offset == 0 and dtype is None:
        if isinstance(thing, Layout) and system is None:
            return thing
        return to_layout(shape(thing, system=system))
    return to_layout(_restate(shape(thing, system=system), strides, offset, dtype))


def to_layout(declared: Shape) -> Layout:
    """Lower a shape. One that states no layout gets that of a new array in its system."""
    if declared.byte_strides is None and declared.minor_to_major is None:
        lengths = [dim for dim in declared.dims if isinstance(dim, int)]
        if 0 in lengths and len(lengths) == len(declared.dims):
            strides = SYSTEMS[declared.system].new_strides(lengths)
            size = declared.dtype.itemsize
            declared = replace(declared, byte_strides=tuple([s * size for s in strides]))
    return lower(declared)


def read_dtype(dtype: Any) -> DType:
    """A NumPy, PyTorch or JAX element type, or the name of one."""
    if isinstance(dtype, DType):
        return dtype
    if _is_instance(dtype, "torch", "dtype"):
        return torch.read_dtype(dtype)
    if isinstance(dtype, str):
        return _named_dtype(dtype)
    return _numpy_dtype(dtype)


@lru_cache(maxsize=128)
def _named_dtype(name: str) -> DType:
    name = name.strip().removeprefix("torch.")
    if name not in np.sctypeDict:
        import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16 and the other small types.
    return _numpy_dtype(name)


def _numpy_dtype(dtype: Any) -> DType:
    try:
        return dtypes.from_numpy(np.dtype(dtype))
    except (TypeError, ValueError, SyntaxError):
        raise ShapeError(f"{brief(dtype)} is not an element type.", dtype=dtype) from None


def _read(thing: Any) -> Shape:
    if isinstance(thing, np.ndarray):
        return numpy.read(thing)
    if isinstance(thing, Shape):
        return thing
    if isinstance(thing, Layout):
        return thing.to_shape()
    if isinstance(thing, tuple | list):
        return _read_lengths(thing)
    if _is_instance(thing, "torch", "Tensor"):
        return torch.read(thing)
    if any(_is_instance(thing, "jax", kind) for kind in ("Array", "ShapeDtypeStruct")):
        return jax.read(thing)
    if _is_instance(thing, "cupy", "ndarray"):
        return cupy.read(thing)
    if isinstance(thing, np.generic):
        return Shape((), dtypes.from_numpy(thing.dtype))
    if not isinstance(thing, type) and (found := protocols.read(thing)) is not None:
        return found
    if "sparse" in type(thing).__module__:
        raise ShapeError(
            f"A {type(thing).__name__} is sparse, so it has no strides. "
            "Pass its dense form, or its `.data`."
        )
    raise ShapeError(
        f"Expected an array, a tuple of lengths such as (2, 3), a Shape or a Layout, "
        f"not {brief(thing)}."
    )


def _is_instance(thing: Any, module: str, kind: str) -> bool:
    return isinstance(thing, getattr(sys.modules.get(module), kind, ()))


def _read_lengths(lengths: Sequence[Any]) -> Shape:
    system = "torch" if _is_instance(lengths, "torch", "Size") else "numpy"
    return Shape(checked_lengths(lengths), FLOAT32, origin=Origin(system, assumed=("dtype",)))


def _restate(base: Shape, strides: Sequence[int] | None, offset: int, dtype: Any) -> Shape:
    """Apply the user's own strides, offset and element type to a shape."""
    new_dtype = base.dtype if dtype is None else read_dtype(dtype)
    if strides is None and offset == 0 and new_dtype == base.dtype and base.buffer is not None:
        return base
    assumed = ("dtype",) if dtype is None and "dtype" in base.origin.assumed else ()
    if strides is None and base.byte_strides is not None:
        strides = base.strides
        if strides is None:
            raise ShapeError("Its strides are not whole elements, so pass `strides` too.")
    size = new_dtype.itemsize
    byte_strides = None if strides is None else _byte_strides(strides, len(base.dims), size)
    if abs(offset) * size >= MAX_SPAN:
        raise ShapeError("The offset is past the limit of 2^63 bytes.")
    order = base.minor_to_major if strides is None else None
    origin = Origin(base.system, assumed=assumed)
    return Shape(base.dims, new_dtype, byte_strides, offset * size, order, origin=origin)


def _byte_strides(strides: Any, rank: int, itemsize: int) -> tuple[int, ...]:
    if not isinstance(strides, tuple | list | np.ndarray) or getattr(strides, "ndim", 1) != 1:
        raise ShapeError(f"The strides are a tuple of whole numbers, not {brief(strides)}.")
    if len(strides) != rank:
        raise ShapeError(f"There are {len(strides)} strides for {rank} axes.", rank=rank)
    scaled = tuple(
        whole_number(stride, f"The stride of axis {axis}") * itemsize
        for axis, stride in enumerate(strides)
    )
    if any(abs(stride) >= MAX_SPAN for stride in scaled):
        raise ShapeError("A stride is past the limit of 2^63 bytes.")
    return scaled
