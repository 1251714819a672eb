"""The editable playground. Python answers each edit with a scene, or with an error."""

from .widget import Playground

__all__ = ["Playground"]
