"""Traces an expression: chooses whose rules apply, interprets it, and explains a failure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..engine.errors import ShapeError, brief
from ..systems import resolve_system
from . import inputs, names
from .calls import values_in
from .interpreter import Interpreter
from .parsing import Program
from .steps import Step
from .values import Value, ancestry, current


class Run(NamedTuple):
    text: str
    inputs: list[Value]
    steps: list[Step]
    results: list[Value]  # what the last statement gave; none after a refusal
    variables: dict[str, Any]
    default: str  # the system of the inputs that have none
    guessed: bool  # nothing said whose rules apply, so they are NumPy's

    @property
    def failure(self) -> Step | None:
        return self.steps[-1] if self.steps and self.steps[-1].refusal else None

    @property
    def system(self) -> str:
        refusal = self.failure and self.failure.refusal
        return refusal.system if refusal else self.results[0].system


def run(
    expression: Any, given: Mapping[str, Any], system: str | None = None, default: str | None = None
) -> Run:
    """`system` rules every input. `default` rules those that have no system of their own."""
    program = Program(expression)
    shapes = inputs.read_shapes(given)
    chosen = None if system is None else resolve_system(system)
    chosen = chosen or default or inputs.own_system(given, shapes)
    chosen = chosen or names.spelled_system(program.statements, given)
    variables = inputs.make_variables(given, shapes, chosen or "numpy", forced=system is not None)
    arrays = [value for value in variables.values() if isinstance(value, Value)]

    interpreter = Interpreter(program, variables)
    outcome = interpreter.run()
    results = [current(value) for value in values_in(outcome)]
    found = Run(
        program.text,
        arrays,
        interpreter.steps,
        results,
        interpreter.variables,
        chosen or "numpy",
        not chosen,
    )
    if not results and not found.failure:
        raise ShapeError(f"The last statement must give an array, and gives {brief(outcome)}.")
    made = [value for step in found.steps for value in (*step.operands, *step.outputs)]
    for value in ancestry([*arrays, *made, *results]):
        value.entries = None  # They refer to the user's arrays.
    return found
