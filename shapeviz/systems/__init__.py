"""The systems that shapeviz knows: how each one's arrays are read, and the rules that are its own.

No array library but NumPy is imported. One that the user has not imported has no arrays.
"""

from __future__ import annotations

from ..engine.errors import ShapeError, brief
from .cupy import CUPY
from .jax import JAX
from .numpy import NUMPY
from .system import System
from .torch import TORCH

SYSTEMS: dict[str, System] = {"numpy": NUMPY, "torch": TORCH, "jax": JAX, "cupy": CUPY}


def resolve_system(name: object) -> str:
    """Accept a system's key or its title, in any letter case."""
    for key, system in SYSTEMS.items():
        if isinstance(name, str) and name.strip().lower() in (key, system.title.lower()):
            return key
    raise ShapeError(f"The system is one of {', '.join(SYSTEMS)}, not {brief(name)}.", system=name)
