"""How shapes line up to broadcast: the table, and what to say about it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import prod

from ..engine.views import Ints
from ..scene import Panel, Span, Tone, panel, text
from ..tracing.fixes import mend_broadcast
from .words import listed, shortened

_ADDS_AXIS = re.compile("None|newaxis|unsqueeze|expand_dims")  # Then the column is meant.


def alignment_table(names: Sequence[str], shapes: Sequence[Ints], result: Ints | None) -> Panel:
    """One right-aligned row for each operand. Lengths that stretch, or that clash, stand out."""
    rank = max(map(len, shapes))
    rows = [(shortened(name, 12), shape) for name, shape in zip(names, shapes, strict=True)]
    padded = [(name, [None] * (rank - len(shape)) + list(shape)) for name, shape in rows]
    columns = [
        {n for _, row in padded if (n := row[axis]) is not None} - {1} for axis in range(rank)
    ]
    size = max([len(str(n)) for shape in shapes for n in shape], default=1) + 2
    margin = max(len(name) for name, _ in [*rows, ("result", ())]) + 1

    spans: list[Span] = []
    for name, row in padded:
        spans.append({"text": name.ljust(margin)})
        for length, others in zip(row, columns, strict=True):
            tone: Tone = "bad" if len(others) > 1 else "plain"
            if length in (None, 1):
                tone = "warn" if others else "plain"
            spans += (
                {"text": str("·" if length is None else length).center(size), "tone": tone},
                {"text": " "},
            )
        spans.append({"text": "\n"})
    spans.append({"text": "result".ljust(margin), "bold": True})
    for axis, others in enumerate(columns):
        shown = result[axis] if result else "✗" if len(others) > 1 else max(others, default=1)
        last: Span = {"text": str(shown).center(size), "bold": True}
        spans += {**last, "tone": "bad"} if len(others) > 1 else last, {"text": " "}
    width = round((margin + rank * (size + 1)) * 7.9) + 6
    caption = text("title", "lengths line up from the right")
    return panel(caption, text("table", *spans), width=max(width, 190), grow=False)


def blow_up(names: Sequence[str], shapes: Sequence[Ints], result: Ints) -> str | None:
    """A warning for a result that is larger than every operand."""
    counts = [prod(shape) for shape in shapes]
    if len(shapes) < 2 or prod(result) <= max(counts):
        return None
    lead = "Both inputs stretch" if len(shapes) == 2 else "Every input stretches"
    warning = f"{lead}: {listed([f'{n:,}' for n in counts])} values make {prod(result):,}."
    for name, shape, other in zip(names, shapes, reversed(shapes), strict=True):
        if len(shapes) == 2 and shape == (*other, 1) and not _ADDS_AXIS.search(name):
            column = f"{shortened(name, 30)}[{':' if len(shape) == 2 else '...'}, 0]"
            warning += f" For one result per row, use {column}."
    return warning


def mismatch_advice(names: Sequence[str], shapes: Sequence[Ints]) -> tuple[str, Ints] | None:
    """The operands with the Nones that would mend a mismatch, and the shape that would give."""
    for mend in mend_broadcast(shapes)[:1]:
        pairs = zip(names, shapes, strict=True)
        keyed = [shortened(name, 30) + mend.key for name, shape in pairs if shape == mend.shape]
        return " and ".join(keyed), mend.result
    return None
