"""Text as people paste it becomes a syntax tree, within the limits. Nothing is evaluated."""

from __future__ import annotations

import ast
import re
import textwrap
import warnings
from itertools import accumulate
from typing import Any

from ..engine.errors import ShapeError, brief
from ..engine.limits import MAX_EXPRESSION

_LOOKALIKES = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2212": "-", "\u2013": "-"}
    | {"\u2026": "...", "\u2192": "->", "\u00a0": " ", "\u202f": " ", "\u200b": "", "\ufeff": ""}
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_FENCE = re.compile(r"^\s*```.*$", re.M)
_PROMPT = re.compile(r"^[ \t]*(>>>|In ?\[\d*\]:|\.\.\.:?)( |$)", re.M)
_FIRST_PROMPT = re.compile(r"\s*(>>>|In ?\[)")
_CONTINUED = re.compile(r"[ \t]*(#[^\n'\"]*)?\n\s*(?=\.[A-Za-z])")


class Program:
    """The tidied text, its statements, and the way from a node back to its place in the text."""

    def __init__(self, pasted: Any) -> None:
        if not isinstance(pasted, str):
            raise ShapeError(f'The expression is text, such as "x.T", not {brief(pasted)}.')
        if len(pasted) > MAX_EXPRESSION:
            raise ShapeError(
                f"The expression has {len(pasted):,} characters; the limit is {MAX_EXPRESSION:,}."
            )
        self.text = _tidy(pasted)
        self._lines = self.text.split("\n")
        self._starts = list(accumulate([len(line) + 1 for line in self._lines], initial=0))
        self.statements = self._parse()

    def span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        start = self._position(node.lineno, node.col_offset)
        return start, self._position(node.end_lineno or 1, node.end_col_offset or 0)

    def source(self, node: ast.expr | ast.stmt) -> str:
        return self.text[slice(*self.span(node))]

    def _position(self, line: int, utf8_offset: int) -> int:
        before = self._lines[line - 1].encode()[:utf8_offset]
        return self._starts[line - 1] + len(before.decode())

    def _parse(self) -> list[ast.stmt]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                statements = ast.parse(self.text).body
        except SyntaxError as error:
            line, column = min(error.lineno or 1, len(self._lines)), error.offset or 1
            at = min(self._starts[line - 1] + column - 1, len(self.text))
            message = f"Line {line}, column {column} is not valid Python: {error.msg}."
            raise ShapeError(message, span=(at, at + 1)) from None
        except (RecursionError, MemoryError):
            raise ShapeError("The expression is nested too deeply to read.") from None
        except ValueError as error:
            raise ShapeError(f"The expression is not valid text: {error}.") from None
        if not statements:
            raise ShapeError('The expression is empty. Try one such as "x.T".')
        return statements


def _tidy(text: str) -> str:
    text = "\n".join(_COLOUR_CODE.sub("", text).translate(_LOOKALIKES).splitlines())
    text = _FENCE.sub("", text)
    if _FIRST_PROMPT.match(text):  # A transcript: lines with no prompt are its output.
        text = "\n".join(_PROMPT.sub("", line) for line in text.split("\n") if _PROMPT.match(line))
    return _CONTINUED.sub("", textwrap.dedent(text).strip().strip("`"))
