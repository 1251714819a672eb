"""How do these line up? Each operand as it stretches, and the result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..engine.relation import stretching
from ..engine.shape import Shape
from ..scene import Panel, Scene, Span, panel, text
from ..systems import SYSTEMS
from ..tracing.operations.elementwise import combine_all
from ..tracing.operations.stretching import stretched
from ..tracing.refusals import Refusal
from ..tracing.values import Memory, Value
from .alignment import alignment_table, blow_up, mismatch_advice
from .facts import Facts, rules_badges, shape_facts
from .gallery import Gallery
from .words import listed, size_text

HINT = "Each number is the address, in its input, of the element that is there."


class PlanStep(NamedTuple):
    """One thing done to an operand on its way to the common shape and type."""

    op: str  # "multibroadcast" or "convert"
    operand: int
    shape: Shape  # what the operand is after it


def build(
    operands: Sequence[Value], system: str
) -> tuple[Scene, Facts, Shape | None, list[PlanStep]]:
    names, shapes = [x.name for x in operands], [x.shape for x in operands]
    facts: Facts = {
        "shape": None,
        "dtype": None,
        "bytes": None,
        "error": None,
        "error_message": None,
        "system": system,
        "axis": None,
        "fix": None,
        "stretched": None,
        "blow_up": False,
        "assumed": sorted({word for x in operands for word in x.layout.origin.assumed}),
    }
    heading: list[Span] = [{"text": "  ".join(f"{x.name}: {x.dtype}" for x in operands)}]
    heading += rules_badges(system, facts["assumed"])
    try:
        result = combine_all(system, operands)
    except Refusal as refusal:
        sentence = str(refusal)
        if "axis" in refusal.details and (advice := mismatch_advice(names, shapes)):
            facts["fix"] = advice[0]
            sentence += f" {advice[0]} would line them up, to give {advice[1]}."
        facts.update(error=refusal.error, error_message=str(refusal), sentence=sentence)
        facts["axis"] = refusal.details.get("axis")
        gallery = Gallery(operands)
        panels = [gallery.panel(x, x.name, x.name, x.dtype) for x in operands]
        header = panel(text("code", *heading), text("answer", {"text": sentence, "tone": "bad"}))
        panels = [header, alignment_table(names, shapes, None), *panels, panel(text("readout", ""))]
        return gallery.scene(sentence, panels, operands[0]), facts, None, []

    views, result = spelled_out(operands, result)
    warning = blow_up(names, shapes, result.shape)
    sentence = warning or _sentence(operands, result)
    if len({x.dtype for x in operands}) > 1:
        types = listed([*dict.fromkeys(x.dtype for x in operands)])
        sentence += f" In {SYSTEMS[system].title}, {types} make {result.dtype}."
    declared = result.layout.to_shape()
    known = shape_facts(declared)
    facts.update({key: known[key] for key in ("shape", "dtype", "bytes")})
    facts.update(sentence=sentence, blow_up=bool(warning))
    facts["stretched"] = [_stretched_axes(x, result) for x in operands]

    gallery = Gallery([*views, result])
    answer = (
        text("answer", {"text": sentence, "tone": "warn"}) if warning else text("prose", sentence)
    )
    panels = [panel(text("code", *heading), answer), *lined_up(gallery, names, views, result)]
    scene = gallery.scene(sentence, [*panels, panel(text("readout", HINT))], result)
    return scene, facts, declared, _plan(operands, views, result)


def spelled_out(operands: Sequence[Value], result: Value) -> tuple[list[Value], Value]:
    """The stretched view of each operand, and the result as it is computed from those views."""
    views = [stretched(x, result.shape) for x in operands]
    sources = [(view, stretching(result.shape, result.shape)) for view in views]
    combined = Value(result.layout, Memory(), sources)
    combined.computed = True
    return views, combined


def lined_up(
    gallery: Gallery, names: Sequence[str], views: Sequence[Value], result: Value
) -> list[Panel]:
    """The table, then each stretched view of an operand, then the result."""
    shapes = [view.sources[0][0].shape if view.sources else view.shape for view in views]
    panels = [alignment_table(names, shapes, result.shape)]
    for name, shape, view in zip(names, shapes, views, strict=True):
        detail = "as it is" if shape == view.shape else f"stretched from {shape}"
        panels.append(gallery.panel(view, name, name, detail))
    detail = f"new {result.dtype}, {size_text(result.nbytes)}"
    return [*panels, gallery.panel(result, "result", "result", detail)]


def _stretched_axes(x: Value, result: Value) -> list[int]:
    padded = (1,) * (result.rank - x.rank) + x.shape
    return [axis for axis, n in enumerate(result.shape) if padded[axis] != n]


def _sentence(operands: Sequence[Value], result: Value) -> str:
    moving = [x.name for x in operands if _stretched_axes(x, result)]
    if not moving:
        return f"The shapes already agree on {result.shape}: nothing stretches."
    verb = "stretches" if len(moving) == 1 else "stretch"
    return f"{listed(moving)} {verb} to {result.shape} with a stride of 0, which copies nothing."


def _plan(operands: Sequence[Value], views: Sequence[Value], result: Value) -> list[PlanStep]:
    plan = []
    for at, (x, view) in enumerate(zip(operands, views, strict=True)):
        if x.shape != result.shape:
            plan.append(PlanStep("multibroadcast", at, view.layout.to_shape()))
        if x.dtype != result.dtype:
            plan.append(PlanStep("convert", at, Shape(result.shape, result.dtype)))
    return plan
