"""See how a tensor lies in memory."""

from .api import broadcast, compare, explore, show, trace
from .engine.errors import ShapeError
from .engine.layout import Layout
from .engine.selection import Selection
from .engine.shape import Shape
from .figure import Figure
from .results import Broadcast, Trace
from .systems.things import layout, shape

__all__ = [
    "Broadcast",
    "Figure",
    "Layout",
    "Selection",
    "Shape",
    "ShapeError",
    "Trace",
    "broadcast",
    "compare",
    "explore",
    "layout",
    "shape",
    "show",
    "trace",
]
