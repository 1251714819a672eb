"""The figures that users call. Each loads its own machinery, so that importing stays quick."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .engine.errors import ShapeError
from .figure import Figure
from .results import Broadcast, Trace
from .systems.things import layout, shape

if TYPE_CHECKING:
    from .playground import Playground

_NAMES = "abcdefgh"


def show(
    thing: Any, names: str | Sequence[str] | None = None, *, system: str | None = None
) -> Figure:
    """Draw how an array, a tuple of lengths, a Shape or a Layout lies in memory.

    `names` labels the axes, as in "N C H W". `system` chooses whose verdicts are shown.
    No element is read.
    """
    from .figures import show

    return Figure(*show.build(shape(thing, system=system), names))


def trace(expression: str, /, *, system: str | None = None, **inputs: Any) -> Trace:
    """Follow every element through an expression such as "x.T.reshape(-1)", given `x=`.

    The text is interpreted on layouts and never evaluated. A step that the library would refuse
    is drawn, not raised.
    """
    from .figures import trace

    return Trace(*trace.from_text(expression, inputs, system))


def broadcast(*things: Any, system: str | None = None) -> Broadcast:
    """Draw how shapes line up, what stretches, and the shape and type of the result."""
    from .figures import broadcast
    from .tracing import inputs

    return Broadcast(*broadcast.build(*inputs.in_one_system(_named(things, 1), system)))


def compare(*things: Any, system: str | None = None) -> Figure:
    """Draw layouts side by side: how they differ, and whether they share memory."""
    from .figures import compare

    named = _named(things, 2)
    layouts = [layout(thing, system=system) for thing in named.values()]
    return Figure(*compare.build(layouts, list(named)))


def explore(thing: Any = None, *, system: str | None = None) -> Playground:
    """An editable playground that starts from a thing's layout. It needs a live kernel."""
    from .playground import Playground

    return Playground(layout((2, 3, 4) if thing is None else thing, system=system))


def _named(things: Sequence[Any], fewest: int) -> dict[str, Any]:
    if not fewest <= len(things) <= len(_NAMES):
        raise ShapeError(f"This takes {fewest} to {len(_NAMES)} things, not {len(things)}.")
    return dict(zip(_NAMES, things, strict=False))
