"""Orders of axes in memory, and the strides, in elements, that each system gives a new array."""

from __future__ import annotations

from collections.abc import Sequence

from ..engine.layout import Layout
from ..engine.stages import dense_strides
from ..engine.views import Ints
from .system import is_contiguous, is_dense

CHANNELS_LAST = {4: (1, 3, 2, 0), 5: (1, 4, 3, 2, 0)}  # fastest first, by rank


def row_major(rank: int) -> list[int]:
    """An order lists the axes from the fastest to the slowest."""
    return list(range(rank - 1, -1, -1))


def is_fortran(layout: Layout) -> bool:
    return 0 in layout.shape or is_dense(layout, range(len(layout.shape)))


def is_only_fortran(layout: Layout) -> bool:
    """When NumPy's order "A" means "F"."""
    return is_fortran(layout) and not is_contiguous(layout)


def is_packed(layout: Layout) -> bool:
    """Dense in some order of its axes."""
    steps = layout.steps
    return 0 in layout.shape or is_dense(layout, sorted(range(len(steps)), key=steps.__getitem__))


def aligned(layout: Layout, rank: int) -> list[int]:
    """Byte strides right-aligned to a rank, with 0 for each axis of length 1."""
    steps = [step if n != 1 else 0 for n, step in zip(layout.shape, layout.steps, strict=True)]
    return [0] * (rank - len(steps)) + steps


# NumPy


def numpy_like(layout: Layout) -> list[int]:
    """The order "K" of a copy: that of the strides, whatever their sign."""
    rank = len(layout.shape)
    if is_contiguous(layout):
        return row_major(rank)
    if is_fortran(layout):
        return list(range(rank))
    return sorted(row_major(rank), key=lambda axis: abs(layout.steps[axis]))


def numpy_iteration(strides: Sequence[Sequence[int]], rank: int) -> list[int]:
    """The order of a loop over operands. Zero strides have no say, and a tie goes to row-major."""
    votes = [[abs(stride) or None for stride in operand] for operand in strides]
    return _insertion_order(row_major(rank), votes)


def numpy_joined(layouts: Sequence[Layout]) -> list[int]:
    """The order of a concatenation. It sorts from the slowest axis, and zero strides have a say."""
    votes = [
        [None if n == 1 else -abs(step) for n, step in zip(each.shape, each.steps, strict=True)]
        for each in layouts
    ]
    return _insertion_order(list(range(len(layouts[0].shape))), votes)[::-1]


def _insertion_order(axes: list[int], votes: Sequence[Sequence[int | None]]) -> list[int]:
    """Move each axis ahead of those that all voters give a larger key."""
    for at in range(1, len(axes)):
        axis, place = axes[at], at
        for before in range(at - 1, -1, -1):
            pairs = [(keys[axis], keys[axes[before]]) for keys in votes]
            verdicts = [a < b for a, b in pairs if a is not None and b is not None]
            if verdicts:
                if not all(verdicts):
                    break
                place = before
        axes.insert(place, axes.pop(at))
    return axes


# PyTorch


def torch_like(layout: Layout) -> Ints:
    """The strides of `torch.preserve_format`."""
    if is_packed(layout) and layout.strides is not None:
        return layout.strides
    return dense_strides(layout.shape, _torch_order([layout.steps], layout.shape))


def torch_iteration(layouts: Sequence[Layout], lengths: Ints, with_scalar: bool = False) -> Ints:
    """The strides of an elementwise result."""
    rank = len(lengths)
    if not with_scalar and all(layout.shape == lengths for layout in layouts):
        if all(map(is_contiguous, layouts)):
            return dense_strides(lengths)
        if rank == 4 and all(is_dense(layout, CHANNELS_LAST[4]) for layout in layouts):
            return dense_strides(lengths, CHANNELS_LAST[4])
        if all(is_packed(layout) and layout.strides == layouts[0].strides for layout in layouts):
            return torch_like(layouts[0])
    strides = []
    for layout in layouts:
        added = rank - len(layout.shape)
        kept = zip(layout.steps, layout.shape, lengths[added:], strict=True)
        strides.append([0] * added + [step if n == wanted else 0 for step, n, wanted in kept])
    return dense_strides(lengths, _torch_order(strides, lengths))


def torch_format(layout: Layout) -> Sequence[int]:
    """The order of the memory format that PyTorch guesses from the strides."""
    lengths, steps, rank = layout.shape, layout.steps, len(layout.shape)
    if rank not in CHANNELS_LAST or 0 in lengths or steps[1] == 0:
        return row_major(rank)
    least = 0
    for axis in CHANNELS_LAST[rank]:
        if steps[axis] < least or (axis == 0 and least == steps[1]):
            return row_major(rank)
        least = steps[axis] * lengths[axis]
    return CHANNELS_LAST[rank]


def _torch_order(strides: Sequence[Sequence[int]], lengths: Ints) -> list[int]:
    """The first operand that can tell two axes apart decides their order."""

    def compare(a: int, b: int) -> int:
        for steps in strides:
            if steps[a] and steps[b]:
                if steps[a] != steps[b]:
                    return steps[a] - steps[b]
                if lengths[a] > lengths[b]:
                    return 1
        return 0

    axes = row_major(len(lengths))
    for start in range(1, len(axes)):
        at = start
        for before in range(start - 1, -1, -1):
            verdict = compare(axes[before], axes[at])
            if verdict < 0:
                break
            if verdict > 0:
                axes[before], axes[at], at = axes[at], axes[before], before
    return axes
