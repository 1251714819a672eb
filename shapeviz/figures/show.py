"""How does this lie in memory? Index space and memory, linked."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from ..engine.errors import NoLayoutError
from ..engine.layout import Layout
from ..engine.shape import Shape
from ..scene import (
    VERSION,
    Grid,
    IndexGrid,
    MemoryGrid,
    Panel,
    Scene,
    Span,
    Tensor,
    Text,
    panel,
    text,
)
from ..scene.cells import sides
from ..scene.rules import lanes
from ..systems.things import to_layout
from .describe import describe
from .facts import Facts, heading, layout_facts, shape_facts, truth_badges, verdict_badges
from .grids import MAX_CELLS, PAGE, index_grid, memory_grid
from .tensors import axis_colours, make_tensor
from .words import read_names

_HALF = 380
_INDEX_LETTERS = "ijklmnpq"


def build(shape: Shape, names: Any) -> tuple[Scene, Facts]:
    names = read_names(names, len(shape.dims))
    try:
        layout = to_layout(shape)
    except NoLayoutError as reason:
        facts = {**shape_facts(shape), "sentence": str(reason), "names": list(names)}
        spans = heading(facts, names, range(len(names)), None) + verdict_badges(facts)
        return _scene(facts, spans, [], []), facts

    census = layout.census()
    facts = layout_facts(layout, census)
    facts.update(sentence=describe(layout, census, names), names=list(names))
    colours, count = axis_colours(layout), prod(layout.shape)
    tensors, panels = [], []
    if count >= MAX_CELLS:
        facts["notes"].append("It has 2^500 elements or more, which is past the limit of a grid.")
    elif layout.dtype.itemsize and (count or layout.buffer.nbytes):
        tensors.append(make_tensor(layout, "x", names, colours, census.overlap))
        panels = _panels(layout, tensors[0])
    spans = heading(facts, names, colours, 0 if tensors else None)
    spans += truth_badges(layout, facts) + verdict_badges(facts)
    return _scene(facts, spans, tensors, panels), facts


def _scene(facts: Facts, spans: list[Span], tensors: list[Tensor], panels: list[Panel]) -> Scene:
    notes = [text("note", note) for note in facts["notes"]]
    header = panel(text("code", *spans), text("prose", facts["sentence"]), *notes)
    line = "".join([span["text"] for span in spans if "badge" not in span])
    return {
        "version": VERSION,
        "alt": f"{line}. {facts['sentence']}",
        "tensors": tensors,
        "panels": [header, *panels],
        "subject": 0,
    }


def _panels(layout: Layout, tensor: Tensor) -> list[Panel]:
    unit = "byte " * (tensor["cellBytes"] != layout.dtype.itemsize)
    memory = memory_grid(tensor, 0)
    noted = _is_small(memory, tensor) and 0 not in layout.shape
    caption = f"in {unit}address order" + ", with the index that lands there" * noted
    memory_marks = _title("MEMORY", caption), memory
    if 0 in layout.shape:
        return [panel(*memory_marks), panel(text("readout", ""))]
    index = index_grid(tensor, 0)
    caption = (
        f"each cell shows its {unit}address"
        if _is_small(index, tensor)
        else "each cell stands for its address"
    )
    index_marks = _title("INDEX SPACE", caption), index
    readout = text("readout", *_formula(tensor))
    width = _natural_width(index, tensor)
    if _stacks(index, memory, tensor):
        return [
            panel(*index_marks, width=min(max(width, _HALF - 20), PAGE), grow=False),
            panel(readout, width=300),
            panel(*memory_marks),
        ]
    return [panel(*index_marks, width=_HALF), panel(*memory_marks, width=_HALF), panel(readout)]


def _title(name: str, caption: str) -> Text:
    return text("title", {"text": name, "bold": True}, f"  {caption}")


def _is_small(grid: Grid, tensor: Tensor) -> bool:
    """Every cell has room for its labels."""
    columns, rows = sides(grid, tensor)
    return columns.span * grid["cell"][0] <= PAGE + 60 and rows.span * 28 <= grid["height"]


def _natural_width(grid: IndexGrid, tensor: Tensor) -> int:
    gutter = sum(lane.width for lane in lanes(grid, tensor, "rows"))
    return round(min(sides(grid, tensor)[0].span, PAGE) * grid["cell"][0] + gutter) + 8


def _stacks(index: IndexGrid, memory: MemoryGrid, tensor: Tensor) -> bool:
    """Give each grid a whole line where that buys labels; else they stand side by side."""
    columns, rows = sides(index, tensor)
    wide = _HALF < columns.span * index["cell"][0] * 0.7 <= PAGE and rows.span <= 24
    return wide or len(memory["rules"]) == 1


def _formula(tensor: Tensor) -> Sequence[Span]:
    """Such as `x[i, j]` over `address = i×3 + j×1`."""
    axes, size = tensor["axes"], tensor["cellBytes"]
    if len(axes) > len(_INDEX_LETTERS):
        return [{"text": "address = offset + sum of index × stride"}]
    index: list[Span] = []
    terms: list[Span] = []
    if tensor["offset"] or not axes:
        terms.append({"text": str(tensor["offset"]), "bytes": str(tensor["offset"] * size)})
    for axis, letter in zip(axes, _INDEX_LETTERS, strict=False):
        name = axis["name"] if 0 < len(axis["name"]) <= 8 else letter
        stride, colour = axis["stride"], axis["colour"]
        if index:
            index.append({"text": ", ", "bold": True})
        index.append({"text": name, "colour": colour, "bold": True})
        if terms or stride < 0:
            terms.append({"text": (" − " if terms else "−") if stride < 0 else " + "})
        term = f"{name}×{abs(stride)}"
        terms.append({"text": term, "bytes": f"{name}×{abs(stride) * size}", "colour": colour})
    return [
        {"text": f"{tensor['name']}[" + "()" * (not axes), "bold": True},
        *index,
        {"text": "]", "bold": True},
        {"text": "\n"},
        {"text": "address = " if tensor["width"] == 1 else "byte = ", "bytes": "byte = "},
        *terms,
    ]
