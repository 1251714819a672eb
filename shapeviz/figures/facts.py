"""What a figure says about one value: as a JSON-ready dict, and as its opening line."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from ..engine.census import Census
from ..engine.layout import Layout
from ..engine.shape import PACKED, Shape
from ..scene import Span, Tone
from ..systems import SYSTEMS
from .describe import is_permuted
from .words import size_text

Facts = dict[str, Any]

_MOST_COLOURED = 12  # axes; past that the colours repeat too often to tell them apart


def shape_facts(shape: Shape) -> Facts:
    """The facts that need no addresses."""
    lengths = [dim for dim in shape.dims if isinstance(dim, int)]
    fixed = len(lengths) == len(shape.dims) and shape.obstacle != PACKED
    return {
        "shape": list(shape.dims),
        "dtype": shape.dtype.name,
        "strides": _listed(shape.strides),
        "byte_strides": _listed(shape.byte_strides),
        "offset": shape.offset,
        "byte_offset": shape.byte_offset,
        "bytes": prod(lengths) * shape.dtype.itemsize if fixed else None,
        "used_bytes": None,
        "storage_bytes": None,
        "gaps": None,
        "overlap": None,
        "out_of_bounds": None,
        "flags": {},
        "system": shape.system,
        "device": shape.origin.device,
        "assumed": list(shape.origin.assumed),
        "notes": list(shape.origin.notes),
    }


def layout_facts(layout: Layout, census: Census) -> Facts:
    system, held = SYSTEMS[layout.origin.system], layout.buffer.nbytes
    facts = shape_facts(layout.to_shape())
    facts.update(
        used_bytes=census.used,
        storage_bytes=held,
        gaps=census.gaps,
        overlap=census.overlap,
        out_of_bounds=census.high > census.low and not census.is_within(held),
        flags=system.flags(layout),
    )
    if objection := system.objection(layout):
        facts["notes"].append(objection)
    return facts


def axis_tuple(
    values: Sequence[object],
    colours: Sequence[int],
    tensor: int | None,
    names: Sequence[str] = (),
    in_bytes: Sequence[int] = (),
) -> list[Span]:
    """A tuple with each entry in its axis's colour."""
    texts = [f"{names[a]}={v}" if names and names[a] else str(v) for a, v in enumerate(values)]
    if len(values) > _MOST_COLOURED:
        plain: Span = {"text": f"({', '.join(texts)})"}
        return [{**plain, "bytes": str(tuple(in_bytes))} if in_bytes else plain]
    spans: list[Span] = [{"text": "("}]
    for axis, text in enumerate(texts):
        if axis:
            spans.append({"text": ", "})
        span: Span = {"text": text, "colour": colours[axis], "bold": True}
        if tensor is not None:
            span["axis"] = tensor, axis
        if in_bytes:
            span["bytes"] = str(in_bytes[axis])
        spans.append(span)
    spans.append({"text": ",)" if len(values) == 1 else ")"})
    return spans


def heading(
    facts: Facts, names: Sequence[str], colours: Sequence[int], tensor: int | None
) -> list[Span]:
    """Such as `float32 (2, 4, 3)  strides (12, 1, 4)  offset 5`."""
    spans: list[Span] = [{"text": f"{facts['dtype']} "}]
    spans += axis_tuple(facts["shape"], colours, tensor, names)
    if facts["strides"]:
        spans.append({"text": "  strides ", "bytes": "  byte strides "})
        spans += axis_tuple(facts["strides"], colours, tensor, in_bytes=facts["byte_strides"])
    elif facts["byte_strides"]:
        spans.append({"text": "  byte strides "})
        spans += axis_tuple(facts["byte_strides"], colours, tensor)
    if facts["byte_offset"]:
        in_bytes = f"  byte offset {facts['byte_offset']}"
        text = in_bytes if facts["offset"] is None else f"  offset {facts['offset']}"
        spans.append({"text": text, "bytes": in_bytes})
    return spans


def badge(text: str, tone: Tone = "plain") -> Span:
    return {"text": text, "badge": tone}


def rules_badges(system: str, assumed: Sequence[str]) -> list[Span]:
    """Whose rules an operation follows, and whether its type is a guess."""
    guessed = [badge("float32 assumed", "warn")] if "dtype" in assumed else []
    return [badge(f"{SYSTEMS[system].title} rules"), *guessed]


def truth_badges(layout: Layout, facts: Facts) -> list[Span]:
    """What the addresses show, whatever the system."""
    badges = []
    if facts["gaps"]:
        badges.append(badge("gaps"))
    if facts["overlap"] is not False:
        badges.append(badge("overlap" if facts["overlap"] else "overlap unknown", "warn"))
    elif facts["gaps"] is False and facts["bytes"]:
        badges.append(badge("dense"))
    if facts["bytes"] and is_permuted(layout):
        badges.append(badge("permuted"))
    if facts["out_of_bounds"]:
        badges.append(badge("outside its buffer", "bad"))
    return badges


def verdict_badges(facts: Facts) -> list[Span]:
    """The system's own flags, under its name, then size, device and what was assumed."""
    title, flags = SYSTEMS[facts["system"]].title, facts["flags"]
    said = [name for name, holds in flags.items() if holds]
    if flags.get("contiguous") is False:
        said.insert(0, "not contiguous")
    if facts["system"] == "jax":
        said = ["strides follow from its axis order"] if facts["strides"] else []
    badges = [badge(f"{title}: {', '.join(said)}" if said else title)]
    if facts["bytes"] is not None:
        badges.append(badge(_sizes(facts)))
    if facts["device"]:
        badges.append(badge(facts["device"]))
    if "dtype" in facts["assumed"]:
        badges.append(badge(f"{facts['dtype']} assumed", "warn"))
    if "layout" in facts["assumed"]:
        badges.append(badge("layout assumed", "warn"))
    return badges


def _sizes(facts: Facts) -> str:
    total, used, held = facts["bytes"], facts["used_bytes"], facts["storage_bytes"]
    if held is None:
        return size_text(total)
    holding = f"{'at least ' * ('storage' in facts['assumed'])}{size_text(held)}"
    if used is None:
        return f"{size_text(total)} of elements in {holding}"
    text = f"uses {size_text(used)} of {holding}"
    if facts["out_of_bounds"]:
        text = f"{size_text(used)} of elements, {holding} of buffer"
    return text if total == used else f"{text}, {size_text(total)} if copied"


def _listed(values: Sequence[int] | None) -> list[int] | None:
    return None if values is None else list(values)
