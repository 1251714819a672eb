"""Random chains of operations, judged by the real libraries."""

import warnings
from math import prod

import einops
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided, sliding_window_view

import shapeviz as sv

from .chains import DTYPES, Writer

LIBRARIES = {"np": np, "torch": torch, "jnp": jnp, "einops": einops, "F": torch.nn.functional}
LIBRARIES |= {"as_strided": as_strided, "sliding_window_view": sliding_window_view}
MOST_ELEMENTS = 400


def draw_recipe(random, dtype, shape=None):
    """How to make an input: a view of a new array, with its axes in any order and maybe gaps."""
    if shape is None:
        shape = [
            random.choice([1, 2, 2, 3, 3, 4])
            for _ in range(random.choice([1, 2, 2, 3, 3, 4, 4, 0]))
        ]
        shape = [n * (random.randrange(40) != 39) for n in shape]
    order = (
        random.sample(range(len(shape)), len(shape)) if random.randrange(2) else range(len(shape))
    )
    return shape, list(order), [random.choice([1, 1, 1, 2]) for _ in shape], dtype


def make_inputs(system, recipes, poisoned=None):
    inputs = {}
    for name, (shape, order, steps, dtype) in recipes.items():
        held = np.ones([shape[axis] * steps[axis] for axis in order], dtype)
        array = held.transpose(np.argsort(order))[(*[slice(None, None, s) for s in steps], ...)]
        if poisoned and poisoned[0] == name:
            array[poisoned[1]] = np.nan
        inputs[name] = {"numpy": np.asarray, "torch": torch.from_numpy, "jax": jnp.array}[system](
            array
        )
    return inputs


def execute(statement, variables):
    """The names of the exception that the library raises, if any, and of its bases."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            exec(statement, variables)
    except Exception as error:
        if str(error) == "ZeroDivisionError":
            return ["by the data"]
        return [kind.__name__ for kind in type(error).__mro__[:-3]]
    return None


def root_of(array):
    """What owns an array's memory. A NumPy scalar owns its own."""
    if isinstance(array, torch.Tensor):
        return array.untyped_storage().data_ptr()
    while getattr(array, "base", None) is not None:
        array = array.base
    return root_of(array) if isinstance(array, torch.Tensor) else id(array)


def shares(a, b):
    if isinstance(a, torch.Tensor):
        spans = [
            (root_of(each), root_of(each) + each.untyped_storage().nbytes()) for each in (a, b)
        ]
        return max(spans[0][0], spans[1][0]) < min(spans[0][1], spans[1][1])
    return np.may_share_memory(a, b) or root_of(a) == root_of(b)


def check_chain(random, system):
    follows_nan = bool(random.randrange(2))
    dtypes = ["float64" if follows_nan else random.choice(DTYPES.split()) for _ in "xw"]
    recipes = {"x": draw_recipe(random, dtypes[0])}
    tail = recipes["x"][0][random.randint(0, 2) :]
    recipes["w"] = draw_recipe(random, dtypes[1], [random.choice([n, n, 1]) for n in tail])
    inputs = make_inputs(system, recipes)
    variables, lines, error = {**LIBRARIES, **inputs, "y": inputs["x"]}, ["y = x"], None
    for _ in range(random.randint(1, 5)):
        before = variables["y"]
        if error or prod(before.shape) > MOST_ELEMENTS or before.ndim > 6:
            break
        if 0 in before.shape and "complex" in str(before.dtype):
            break
        lines.append(Writer(random, system, tuple(before.shape), follows_nan).statement())
        error = execute(lines[-1], variables)
        context = f"{system} {recipes}\n" + "\n".join(lines)
        try:
            traced = sv.trace("\n".join(lines), **inputs)
        except sv.ShapeError as refused:
            if "complex32" in str(refused):  # PyTorch has only some kernels for it.
                return
            raise
        if error == ["by the data"]:
            return
        check_step(system, traced, variables, error, context)
        if follows_nan and system != "jax":  # With mixed types, a call often has several faults.
            assert traced.facts["error"] in (error or [None]), (
                context,
                traced.facts["error"],
                error,
            )
        if isinstance(variables["y"], np.generic):
            lines.append("y = np.asarray(y)")
            execute(lines[-1], variables)
    if follows_nan and not error and prod(variables["y"].shape) <= MOST_ELEMENTS:
        check_sources(random, system, recipes, traced, "\n".join(lines), context)


def check_step(system, traced, variables, error, context):
    facts, real = traced.facts, variables["y"]
    assert bool(facts["error"]) == bool(error), (context, facts["error_message"], error)
    if error:
        return
    assert facts["shape"] == list(real.shape), context
    assert facts["dtype"] == str(real.dtype).removeprefix("torch."), (
        context,
        facts["dtype"],
        real.dtype,
    )
    if system == "jax" or 0 in real.shape or 0 in variables["x"].shape:
        return
    assert facts["view"] == shares(real, variables["x"]), (context, facts["view"])
    actual = sv.layout(real).byte_strides or ()
    for length, ours, theirs in zip(real.shape, facts["byte_strides"], actual, strict=True):
        assert length == 1 or ours == theirs, (context, facts["strides"], sv.layout(real).strides)


def check_sources(random, system, recipes, traced, program, context):
    """A NaN in one input element must reach exactly the results that name it as a source."""
    shape = tuple(traced.facts["shape"])
    if system == "numpy" and any(s.in_place and s.layout.census().overlap for s in traced.steps):
        return  # NumPy does not say which of two writes to one address wins.
    sources = {index: set(traced.sources(index)) for index in np.ndindex(shape)}
    elements = [(name, index) for name in recipes for index in np.ndindex(*recipes[name][0])]
    clean = {**LIBRARIES, **make_inputs(system, recipes)}
    execute(program, clean)
    if not np.isfinite(np.asarray(clean["y"])).all():
        return
    for element in random.sample(elements, min(len(elements), 4 if system == "jax" else 48)):
        variables = {**LIBRARIES, **make_inputs(system, recipes, element)}
        execute(program, variables)
        reached = set(map(tuple, np.argwhere(np.isnan(np.asarray(variables["y"]))).tolist()))
        expected = {index for index, found in sources.items() if element in found}
        assert expected == reached, (context, element)


@pytest.mark.parametrize("system", ["numpy", "torch"])
@given(random=st.randoms(use_true_random=True))
@settings(max_examples=5 * settings().max_examples)
def test_chains_agree_with_the_library(system, random):
    check_chain(random, system)


@given(st.randoms(use_true_random=True))
@settings(max_examples=settings().max_examples // 2)
def test_chains_agree_with_jax(random):
    check_chain(random, "jax")
