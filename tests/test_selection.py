import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shapeviz as sv
from shapeviz.render.wire import read_selection, write_selection

SHAPE = (9, 12)
KEYS = st.lists(st.tuples(*[st.slices(n) | st.integers(-n, n - 1) for n in SHAPE]), max_size=4)


@given(KEYS, KEYS)
def test_a_union_holds_what_numpy_marks(keys, others):
    mask = np.zeros(SHAPE, bool)
    for key in keys:
        mask[key] = True
    expected = list(map(tuple, np.argwhere(mask).tolist()))
    selection, other = sv.Selection.of(keys, SHAPE), sv.Selection.of(others, SHAPE)
    assert list(selection) == expected
    assert len(selection) == sum(mask[key].sum() for key in selection.keys) == mask.sum()
    assert [index for index in np.ndindex(SHAPE) if index in selection] == expected
    assert selection == read_selection(write_selection(selection), SHAPE)
    assert (selection == other) == (expected == list(other))


def test_too_many_boxes_become_a_labelled_bounding_box():
    selection = sv.Selection.of([(i, i + 1) for i in range(257)], (300, 300))
    assert repr(selection) == "Selection(bounding box [0:257, 1:258])"
    assert not selection.exact


@pytest.mark.parametrize(
    "message",
    [
        None,
        {"boxes": [[[0, 1, 1]]], "exact": True},
        {"boxes": [[[0, 10, 1], [0, 1, 1]]], "exact": True},
        {"boxes": [[[0, 1, 0], [0, 1, 1]]], "exact": True},
        {"boxes": [[[-1, 1, 1], ["x", 1, 1]]], "exact": True},
        {"boxes": [[[0, 1, 1], [0, 1, 1]]] * 257, "exact": True},
    ],
)
def test_a_message_from_the_browser_is_checked(message):
    with pytest.raises(sv.ShapeError):
        read_selection(message, SHAPE)


def test_observers_and_the_widget_follow_the_figure():
    figure, seen = sv.show(SHAPE), []
    figure.observe(lambda change: seen.append(list(change.new)), "selection")
    figure.selection = (1, -1)
    assert figure.widget.selection == [(1, 11)]
    figure.widget.selection = np.s_[0, :2]
    figure.selection = np.s_[0, :2]
    figure.selection = None
    assert seen == [[(1, 11)], [(0, 0), (0, 1)], []]


def test_a_bad_selection_keeps_the_last_good_one():
    figure = sv.show(SHAPE)
    figure.selection = (1, 1)
    with pytest.raises(sv.ShapeError, match="outside axis 0"):
        figure.selection = (9, 0)
    assert figure.selection == [(1, 1)]
