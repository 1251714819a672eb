"""Flow a scene's panels over a page of fixed width, as the browser does with flex boxes."""

from __future__ import annotations

from math import ceil

from ..scene import Panel, Scene
from .drawing import FULL, Detail, Drawing, Shape
from .grid import draw_grid
from .typeset import typeset

_PAGE, _MARGIN, _GUTTER, _LEADING = 820, 16, 20, 6


def flatten(scene: Scene, detail: Detail = FULL) -> Drawing:
    shapes: list[Shape] = []
    top = float(_MARGIN - 6)
    for line in _lines(scene["panels"]):
        spare = _PAGE + _GUTTER - sum([_basis(panel) + _GUTTER for panel in line])
        share = spare / max(1, sum([panel["grow"] for panel in line]))
        left, bottom = float(_MARGIN), top
        for panel in line:
            width, y = _basis(panel) + share * panel["grow"], top
            for mark in panel["marks"]:
                if mark["mark"] == "grid":
                    tensor = scene["tensors"][mark["tensor"]]
                    y += draw_grid(mark, tensor, left, y, width, detail, shapes)
                else:
                    y += 34 * (mark["style"] == "readout" and len(line) > 1)
                    y += typeset(mark, left, y, width, shapes)
            left, bottom = left + width + _GUTTER, max(bottom, y)
        top = bottom + _LEADING
    return Drawing(_PAGE + 2 * _MARGIN, ceil(top + 4), scene["alt"], shapes)


def _basis(panel: Panel) -> int:
    return min(panel["width"] or _PAGE, _PAGE)


def _lines(panels: list[Panel]) -> list[list[Panel]]:
    lines: list[list[Panel]] = []
    used = _PAGE
    for panel in panels:
        used += _GUTTER + _basis(panel)
        if used > _PAGE:
            lines.append([])
            used = _basis(panel)
        lines[-1].append(panel)
    return lines
