"""Why a step failed, and what to write instead. A fix is offered only after it has been run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from math import prod

from ..engine.errors import ShapeError
from ..engine.views import Ints, blocking_axes
from .operations.stretching import common_shape
from .refusals import Refusal
from .run import Run
from .steps import Fix, Step
from .values import Value, junction

_NO_COPY = re.compile(r",\s*copy\s*=\s*False")


def cause_of(run: Run, viewed: Value, target: Ints) -> Step | None:
    """The last step before which the view could have been made; None if the input came so."""

    def fine(x: Value) -> bool:
        lengths = target if x.count == prod(target) else (x.count,)
        return not blocking_axes(x.shape, x.layout.steps, lengths)

    return next((step for step in _lineage(run, viewed) if fine(step.operands[0])), None)


def _lineage(run: Run, value: Value) -> Iterator[Step]:
    """The step that made a value, the one that made its first operand, and so on."""
    for step in reversed(run.steps):
        if value in step.outputs and step.operands:
            yield step
            value = step.operands[0]


def mend_broadcast(shapes: Sequence[Ints]) -> tuple[int, str, Ints] | None:
    """Which operand to index, with what key of Nones, for the smallest result, and that result."""
    rank, found = max(map(len, shapes)), []
    for which, shape in enumerate(shapes):
        places = [(len(shape), count) for count in range(1, min(rank, 64 - len(shape)) + 1)]
        for at, count in places + [(at, 1) for at in range(1, len(shape))]:
            mended = [
                *shapes[:which],
                (*shape[:at], *[1] * count, *shape[at:]),
                *shapes[which + 1 :],
            ]
            try:
                result = common_shape("numpy", list(map(junction, mended)))
            except Refusal:
                continue
            before = ["..."] if at == len(shape) > 2 else [":"] * at
            key = f"[{', '.join([*before, *['None'] * count])}]"
            found.append(((prod(result), len(result), len(shape)), which, key, result))
    return min(found)[1:] if found else None


def add_fixes(run: Run, rerun: Callable[[str], Run]) -> None:
    """`rerun` traces another text on the same inputs."""
    step = run.failure
    if step is None or step.refusal is None:
        return
    start, stop = step.span
    for code, keeps_order in _candidates(run, step, step.refusal):
        expression = run.text[:start] + code + run.text[stop:]
        try:
            steps = rerun(expression).steps
        except ShapeError:
            continue
        made = [each for each in steps if start <= each.span[0] < start + len(code)]
        if made and (shape := made[-1].shape) is not None and made[-1].span[1] == start + len(code):
            copied = sum(
                each.bytes_copied or 0 for each in made if each.span[1] > stop - len(step.suffix)
            )
            step.fixes.append(Fix(code, expression, copied, keeps_order, shape))


def _candidates(run: Run, step: Step, refusal: Refusal) -> Iterator[tuple[str, bool]]:
    receiver = step.source.removesuffix(step.suffix)
    if viewed := refusal.details.get("viewed"):
        if _NO_COPY.search(step.source):
            yield _NO_COPY.sub("", step.source), True
        elif step.suffix.startswith(".view"):
            yield receiver + step.suffix.replace("view", "reshape", 1), True
            yield f"{receiver}.contiguous(){step.suffix}", True
        cause = cause_of(run, viewed, refusal.details["target"])
        if cause and cause.suffix and step.suffix and cause.operands[0].memory is viewed.memory:
            yield cause.source.removesuffix(cause.suffix) + step.suffix, False
    shapes = [x.shape for x in refusal.details.get("mismatched", ())]
    if len(shapes) == len(step.operand_spans) == 2 and (mend := mend_broadcast(shapes)):
        low, high = (at - step.span[0] for at in step.operand_spans[mend[0]])
        operand = step.source[low:high]
        operand = operand if re.fullmatch(r"[\w.]+", operand) else f"({operand})"
        yield step.source[:low] + operand + mend[1] + step.source[high:], True
