"""What a library would refuse. It is no fault of the input to a figure: it is drawn."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..engine.errors import ShapeError

Errors = tuple[str, str, str]  # what NumPy, PyTorch and JAX raise

SHAPE: Errors = "ValueError", "RuntimeError", "TypeError"
VALUE: Errors = "ValueError", "RuntimeError", "ValueError"
AXIS: Errors = "AxisError", "IndexError", "ValueError"
INDEX: Errors = "IndexError", "IndexError", "IndexError"
DTYPE: Errors = "TypeError", "RuntimeError", "TypeError"


class Refusal(Exception):
    """`error` names the class that the library raises. `details` are what a figure can draw."""

    def __init__(self, system: str, errors: Errors | str, message: str, **details: Any) -> None:
        super().__init__(message)
        position = {"torch": 1, "jax": 2}.get(system, 0)
        self.error = errors if isinstance(errors, str) else errors[position]
        self.system, self.details = system, details


@contextmanager
def refusing(system: str, errors: Errors | str) -> Iterator[None]:
    """Within this, what the engine rejects is what the library would refuse."""
    try:
        yield
    except ShapeError as error:
        raise Refusal(system, errors, str(error), **error.fields) from None
