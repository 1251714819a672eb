import jax.numpy as jnp
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import shapeviz as sv

from .chains import DTYPES
from .strategies import keys, shapes

X = np.zeros((4, 6), "f4")


@given(st.lists(shapes(max_side=3), min_size=1, max_size=3))
def test_broadcast_agrees_with_numpy_and_its_fix_works(operands):
    figure = sv.broadcast(*operands)
    assert figure._repr_mimebundle_()["text/plain"].count("result") >= 1
    try:
        expected = np.broadcast_shapes(*operands)
    except ValueError:
        assert (figure.facts["error"], figure.result) == ("ValueError", None)
        assert figure.facts["fix"] or len(operands) == 3
        if fix := figure.facts["fix"]:
            arrays = dict(zip("abc", map(np.zeros, operands), strict=False))
            arrays.update({part[0]: eval(part, dict(arrays)) for part in fix.split(" and ")})
            assert f"to give {np.broadcast(*arrays.values()).shape}" in str(figure)
    else:
        assert figure.result.dims == tuple(figure.facts["shape"]) == expected


@pytest.mark.parametrize("library", [np, torch, jnp], ids=lambda library: library.__name__)
@pytest.mark.filterwarnings("ignore")
def test_every_pair_of_types_promotes_as_in_the_library(library):
    names = DTYPES.split() + ["int16", "complex128"] + ["bfloat16"] * (library is not np)
    names += ["uint32", "uint64"] * (library is not torch)
    for first in names:
        for second in names:
            a, b = (library.ones(2, dtype=getattr(library, name)) for name in (first, second))
            expected = str((a * b).dtype).removeprefix("torch.")
            assert sv.broadcast(a, b).facts["dtype"] == expected, (first, second)


def test_the_blow_up_and_the_plan():
    figure = sv.broadcast(np.zeros((4, 1), "i4"), (4,))
    assert figure.facts["sentence"] == (
        "Both inputs stretch: 4 and 4 values make 16. For one result per row, use a[:, 0]. "
        "In NumPy, int32 and float32 make float64."
    )
    plan = [(step.op, step.operand, step.shape.strides) for step in figure.plan]
    assert plan == [
        ("multibroadcast", 0, (1, 0)),
        ("convert", 0, None),
        ("multibroadcast", 1, (0, 1)),
        ("convert", 1, None),
    ]
    assert sv.broadcast(np.zeros(2, "f2"), 2.0).result.dtype == "float16"
    assert "per row" not in str(sv.trace("x[:, None] - x", x=(4,)))
    assert not sv.broadcast((4, 3), (3,)).facts["blow_up"]
    assert sv.broadcast((4, 3), (4,)).facts["fix"] == "b[:, None]"
    assert "use pred[:, 0]" in str(sv.trace("pred - target", pred=(4, 1), target=(4,)))


@st.composite
def views_of(draw, buffer):
    view = buffer.view(draw(st.sampled_from(["u1", "i2", "f4"]))).reshape(
        draw(st.sampled_from([(-1,), (3, -1), (2, 3, -1)]))
    )
    view = view.transpose(draw(st.permutations(range(view.ndim))))
    return view[(*draw(keys(view.shape)), ...)]


BUFFER = np.zeros(24, "f4")


@given(views_of(BUFFER), views_of(BUFFER))
def test_compare_agrees_with_numpy(a, b):
    figure = sv.compare(a, b)
    assert figure.facts["shares_memory"] == np.shares_memory(a, b)
    same = a.shape == b.shape and np.array_equal(sv.layout(a).addresses(), sv.layout(b).addresses())
    assert figure.facts["same_addresses"] == same
    assert figure.facts["sentence"] in figure._repr_mimebundle_()["text/plain"]
    grids = [
        mark
        for panel in figure._scene["panels"]
        for mark in panel["marks"]
        if mark["mark"] == "grid"
    ]
    if grids and "marked" in grids[0]:
        marked = sv.Selection(
            [tuple(range(s, s + n * k, k) for s, n, k in box) for box in grids[0]["marked"]]
        )
        assert list(marked) == [i for i in np.ndindex(a.shape) if np.shares_memory(a[(*i, ...)], b)]


@pytest.mark.parametrize(
    ("things", "sentence"),
    [
        (
            [sv.layout((4, 3, 1, 1), (3, 1, 3, 3)), (4, 3, 1, 1)],
            "Same addresses: the strides differ only on axes of length 1; they share no memory.",
        ),
        ([X.reshape(6, 4), X.T], "a is row-major and b is column-major; every element is shared."),
        ([(2, 3, 4, 5), torch.zeros(2, 4, 5, 3).permute(0, 3, 1, 2)], "b is channels-last"),
        ([X[:3, :4], X[1:, 2:]], "overlap in 4 of a's 12 and 4 of b's 12 elements"),
        ([X, X[::-1]], "b is row-major, reversed along axis 0"),
        ([X, X.astype("f8")], "Same addresses, in elements of float32 and float64"),
        ([X[::2], X[1::2]], "in one buffer, yet share no element"),
        ([torch.from_numpy(X[:3]), torch.from_numpy(X[2:])], "6 of a's 18 and 6 of b's 12"),
    ],
)
def test_the_sentence_of_compare(things, sentence):
    assert sentence in sv.compare(*things).facts["sentence"]


def test_compare_at_any_size_and_on_the_meta_device():
    huge = torch.empty(10**6, 10**6, device="meta")
    assert sv.compare(huge[:, ::2], huge.T[1::2]).facts["shares_memory"] is False
    assert sv.compare(huge[::3, ::2], huge.T[2::4]).facts["shares_memory"] is True
    assert sv.compare(huge, torch.empty_like(huge)).facts["shares_memory"] is False


def test_a_reader_that_ignores_strides_is_drawn():
    drawn = str(sv.compare(X[1:3, :2], X[:2].copy()))
    assert "a, ignoring strides" in drawn
    assert "0 | 6 7\n1 | 8 9" in drawn
    assert "b, ignoring strides" not in drawn
