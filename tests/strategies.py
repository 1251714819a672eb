"""Hypothesis strategies for small layouts, whose every element a test can list."""

from math import prod

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.lib.stride_tricks import as_strided


def shapes(min_side=0, max_dims=4, max_side=4):
    return hnp.array_shapes(min_dims=0, max_dims=max_dims, min_side=min_side, max_side=max_side)


@st.composite
def strided_arrays(draw, min_side=0, unit=8, negative=True):
    """A view with any strides, in multiples of `unit` bytes, of an int64 arange."""
    shape = draw(shapes(min_side))
    strides = [unit * draw(st.integers(-13 * negative, 13)) for _ in shape]
    reaches = [max(n - 1, 0) * stride for n, stride in zip(shape, strides, strict=True)]
    offset = unit * draw(st.integers(0, 3)) - sum(min(reach, 0) for reach in reaches)
    end = offset + sum(max(reach, 0) for reach in reaches) + 8
    buffer = np.arange(-(-end // 8) + draw(st.integers(0, 3)), dtype=np.int64)
    first = buffer.view(np.uint8)[offset : offset + 8].view(np.int64)
    return as_strided(first, shape, strides)


@st.composite
def views(draw, min_side=0):
    """An int64 arange after a few ordinary view operations. Each value is its own address."""
    shape = draw(shapes(max(min_side, 1), max_side=5))
    array = np.arange(prod(shape), dtype=np.int64).reshape(shape)
    for _ in range(draw(st.integers(0, 2))):
        array = array.transpose(draw(st.permutations(range(array.ndim))))
        sliced = array[(*draw(keys(array.shape)), ...)]
        array = sliced if sliced.size or not min_side else array
    return array


def keys(shape):
    indices = hnp.basic_indices(shape, min_dims=0, allow_newaxis=True, allow_ellipsis=False)
    return indices.map(lambda key: key if isinstance(key, tuple) else (key,))


@st.composite
def reshapes(draw, count):
    """Lengths whose product is `count`."""
    lengths = []
    for _ in range(draw(st.integers(0, 3))):
        lengths.append(
            draw(st.sampled_from([n for n in range(1, count + 1) if count % n == 0] or [2]))
        )
        count //= lengths[-1]
    return tuple(draw(st.permutations([*lengths, count])))


def byte_addresses(array):
    """Each element's distance in bytes from the start of the allocation, by real pointers."""
    root = array
    while root.base is not None:
        root = root.base
    found = {}
    for index in np.ndindex(array.shape):
        found[index] = array[(*index, ...)].ctypes.data - root.ctypes.data
    return found
