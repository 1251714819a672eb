"""The figures that users call: each reads its things, builds a scene and wraps it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .figure import Figure
from .systems.things import shape


def show(
    thing: Any, names: str | Sequence[str] | None = None, *, system: str | None = None
) -> Figure:
    """Draw how an array, a tuple of lengths, a Shape or a Layout lies in memory.

    `names` labels the axes, as in "N C H W". `system` chooses whose verdicts are shown.
    No element is read.
    """
    from .figures import show

    return Figure(*show.build(shape(thing, system=system), names))
