"""The Python halves of what exists in both languages. `js/test/twins.test.ts` has the others."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shapeviz.engine.inverse import make_plan, search
from shapeviz.engine.relation import AxisMap, Piece, follow
from shapeviz.engine.selection import Selection
from shapeviz.scene import colour, cover

from . import twins
from .strategies import strided_arrays


def test_python_gives_what_the_fixtures_say():
    assert twins.render() == twins.PATH.read_text(encoding="utf-8")


@given(strided_arrays(), st.integers(-2, 40), st.integers(0, 30))
def test_a_range_search_finds_what_numpy_does(x, low, width):
    offset = int(x.flat[0]) if x.size else 0
    plan = make_plan(x.shape, [stride // 8 for stride in x.strides], offset)
    expected = [index for index in np.ndindex(x.shape) if low <= x[index] <= low + width]
    assert list(Selection(search(plan, low, low + width).boxes)) == expected


@given(
    st.lists(st.tuples(st.integers(2, 5), st.integers(1, 40)), max_size=3),
    st.integers(1, 12),
    st.integers(0, 4),
    st.integers(0, 4),
)
def test_a_cover_is_exact_until_blurred_and_then_loses_nothing(digits, wrap, across, down):
    fine = across, down
    digits.sort(key=lambda digit: digit[1])
    used = set(map(sum, product(*[range(0, n * stride, stride) for n, stride in digits])))
    found = cover.runs(cover.blur(digits, 1, wrap, *fine), 0, 1000, steps=10**5)
    covered = {cell for run in found for cell in range(*run)}
    assert covered >= used if any(fine) else covered == used


TERMS = st.lists(
    st.tuples(st.integers(0, 2), st.integers(-6, 6)), max_size=3, unique_by=lambda t: t[0]
)
MAPS = st.lists(st.builds(AxisMap, st.integers(0, 3), TERMS.map(tuple), st.none()), max_size=2).map(
    tuple
)
RANGES = st.builds(range, st.integers(-9, 5), st.integers(6, 20), st.integers(1, 7))


@given(st.tuples(*[st.integers(1, 5)] * 3), MAPS, MAPS, st.tuples(RANGES, RANGES))
def test_following_a_box_finds_what_a_loop_does(counters, output, into, box):
    def index(maps, values):
        return tuple(m.offset + sum(values[c] * step for c, step in m.terms) for m in maps)

    box = box[: len(output)]
    inside = [v for v in np.ndindex(counters) if index(output, v) in Selection([box])]
    found = follow(Piece(counters, output, into), box, most=1000)
    assert set(Selection(found)) == {index(into, values) for values in inside}


def test_labels_meet_wcag_aa_on_every_cell():
    def luminance(rgb):
        value = np.asarray(rgb) / 255
        linear = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    assert (luminance(colour.palette()) / luminance([0x1F, 0x23, 0x28])).min() >= 4.5
