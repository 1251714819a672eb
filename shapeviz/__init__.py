"""See how a tensor lies in memory."""

from .api import show
from .engine.errors import ShapeError
from .engine.layout import Layout
from .engine.selection import Selection
from .engine.shape import Shape
from .figure import Figure
from .systems.things import layout, shape

__all__ = ["Figure", "Layout", "Selection", "Shape", "ShapeError", "layout", "shape", "show"]
