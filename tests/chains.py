"""Writes random statements, valid and not, in the spellings of each library.

Each rebinds `y`. They may also use the inputs `x` and `w`.
"""

import re
from math import prod

DTYPES = "bool uint8 int8 int32 int64 float16 float32 float64 complex64"


class Writer:
    def __init__(self, random, system, shape, follows_nan):
        self.random, self.system, self.shape, self.rank = random, system, shape, len(shape)
        self.module = {"numpy": "np", "torch": "torch", "jax": "jnp"}[system]
        self.follows_nan = follows_nan  # Write only what carries a NaN from source to result.

    def statement(self):
        writers = [self.axes, self.reshape, self.index, self.part, self.stretch, self.convert]
        writers += [self.join, self.elementwise, self.reduce, self.product, self.einops]
        if 0 in self.shape:  # The libraries skip some of their own checks for empty arrays.
            writers = [each for each in writers if each != self.product]
            self.follows_nan = True
        code = self.pick(*writers, self.axes, self.index)()
        return code if re.match(r"y [-+*/]= ", code) else f"y = {code}"

    # Ingredients

    def pick(self, *choices):
        return self.random.choice(choices)

    def by_system(self, everywhere=(), *, numpy=(), torch=(), jax=(), not_torch=()):
        own = {"numpy": [*numpy, *not_torch], "jax": [*jax, *not_torch], "torch": torch}
        return self.pick(*everywhere, *own[self.system]).replace("M.", f"{self.module}.")

    def rarely(self):
        return self.random.randrange(25) == 24

    def number(self, low, high):
        return self.random.randint(low, max(low, high))

    def axis(self, extra=0):
        bound = self.rank + extra + self.rarely()
        return self.number(-bound, bound - 1)

    def length(self, axis):
        return self.shape[axis] if -self.rank <= axis < self.rank else 1

    def some_axes(self):
        return tuple(
            self.random.sample(range(self.rank), self.number(min(1, self.rank), self.rank))
        )

    def order(self):
        return tuple(self.random.sample(range(self.rank), self.rank))

    def factors(self, count):
        lengths = []
        for _ in range(self.number(0, 3)):
            lengths.append(
                self.pick(*[n for n in range(1, min(count, 12) + 1) if count % n == 0] or [2])
            )
            count //= lengths[-1]
        lengths.insert(self.number(0, len(lengths)), self.pick(count + self.rarely(), -1))
        return tuple(lengths)

    def dtype(self):
        return "M." + self.pick(*DTYPES.split())

    def other(self):
        """An operand that usually broadcasts with y."""
        return self.pick("y", "w", "w", "x", "y[..., :1]", "y.sum(0)", "y[None]", "y.T")

    # Families of operations

    def axes(self):
        a, b = self.axis(), self.axis()
        return self.by_system(
            ["y.T", "y.mT", f"y.swapaxes({a}, {b})", f"M.moveaxis(y, {a}, {b})", "y.squeeze()"]
            + [f"y.squeeze({a})", f"y.transpose({a}, {b})"],
            not_torch=[f"y.transpose({self.order()})", f"M.expand_dims(y, {self.axis(1)})"]
            + ["M.transpose(y)"],
            torch=[f"y.permute({self.order()})"] * 3 + [f"y.unsqueeze({self.axis(1)})", "y.t()"],
        )

    def reshape(self):
        shape, a, b = self.factors(prod(self.shape)), self.axis(), self.axis()
        return self.by_system(
            [f"y.reshape({shape})", f"M.reshape(y, {shape})", "y.ravel()", "y.flatten()"],
            not_torch=[f"y.reshape({shape}, order='F')", "y.ravel('F')"],
            numpy=[f"y.reshape({shape}, copy={self.pick(True, False)})", "y.flatten('F')"]
            + [f"y.ravel({self.pick(*'KA')!r})", f"y.reshape({shape}, order='A')"],
            torch=[f"y.view({shape})"] * 2
            + [f"y.flatten({a}, {b})", f"y.unflatten({a}, {self.factors(self.length(a))})"],
        )

    def index(self):
        parts, axis, count = [], 0, self.number(1, 3)
        wrap = "{}" if self.system != "jax" and self.random.randrange(2) else None
        wrap = wrap or {"torch": "torch.tensor({})"}.get(self.system, "M.array({})")
        while axis < self.rank + self.rarely() and self.random.randrange(5):
            n = self.length(axis)
            bound = n + self.rarely()
            positions = [self.number(-bound, bound - 1) for _ in range(count)]
            ends = [self.pick("", "", self.number(-n - 1, n + 1)) for _ in range(2)]
            step = self.pick("", "", 2, 3, -1 if self.system != "torch" or self.rarely() else 1)
            mask = [bool(self.random.randrange(3)) for _ in range(bound)]
            basic = [":", positions[0], f"{ends[0]}:{ends[1]}:{step}", f"::{step}", None]
            arrays = [wrap.format(each) for each in (positions, [[p] for p in positions], mask)]
            if "..." not in parts and self.random.randrange(8) == 0:
                parts.append("...")
                axis = self.number(axis, self.rank)
            else:
                parts.append(self.pick(*basic, *basic, *arrays[: 2 + bool(mask)]))
                axis += parts[-1] is not None
        return self.by_system([f"y[{', '.join(map(str, parts or ['...']))},]"])

    def part(self):
        a, b = self.axis(), self.axis()
        n = self.length(a)
        size, step = self.number(1, n + self.rarely()), self.number(1, 2)
        shape, steps = [tuple(self.number(0, 3) for _ in range(2)) for _ in range(2)]
        choice = self.pick(0, -1)
        return self.by_system(
            [f"M.flip(y, {self.some_axes()})", f"y.diagonal({self.number(-2, 2)}, {a}, {b})"],
            not_torch=[f"M.split(y, {size}, {a})[{choice}]", f"M.array_split(y, [{size}], {a})[1]"]
            + [f"M.array_split(y, {size}, {a})[{choice}]", "M.flip(y)"],
            numpy=[f"sliding_window_view(y, {size}, {a})"]
            + ["as_strided(y, y.shape[:1] + (2,), y.strides[:1] + (0,), writeable=False)"]
            * (0 not in self.shape),
            torch=[f"y.split({size}, {a})[{choice}]", f"y.chunk({size}, dim={a})[{choice}]"]
            + [f"y.narrow({a}, {self.number(-1, n - size)}, {size})", f"y.select({a}, {size - 1})"]
            + [f"y.unfold({a}, {size}, {step})", f"y.as_strided({shape}, {steps})"],
        )

    def stretch(self):
        added = [self.number(1, 2) for _ in range(self.number(0, 1))]
        shape = (*added, *[self.number(1, 3) if n == 1 or self.rarely() else n for n in self.shape])
        counts = tuple(
            self.number(1 - self.rarely(), 2) for _ in range(self.number(1, self.rank + 1))
        )
        a, operands = self.axis(), f"y, {self.other()}"
        uneven = [self.number(0, 2) for _ in range(self.length(a))]
        return self.by_system(
            [f"M.broadcast_to(y, {shape})", f"M.tile(y, {counts})"],
            not_torch=[f"M.repeat(y, 2, {a})", "y.repeat(2)", f"M.broadcast_arrays({operands})[0]"],
            numpy=[f"y.repeat({uneven}, {a})"],
            torch=[f"y.expand({shape})", f"y.repeat({counts})", f"y.repeat_interleave(2, {a})"]
            + [f"M.broadcast_tensors({operands})[0]"],
        )

    def convert(self):
        order = repr(self.pick(*"CFAK"))
        formats = ["contiguous_format", "preserve_format"] + ["channels_last"] * 4 * (
            self.rank == 4
        )
        memory = f"memory_format=M.{self.pick(*formats)}"
        dtype = self.pick("M.float32", "M.float64") if self.follows_nan else self.dtype()
        viewed = "y.dtype" if self.follows_nan else dtype
        return self.by_system(
            [f"y.view({viewed})"],
            not_torch=["y.copy()", f"y.astype({dtype})", "M.array(y)", "M.asarray(y)"],
            numpy=[f"y.copy({order})", "M.copy(y)", "M.ascontiguousarray(y)", "M.asfortranarray(y)"]
            + [f"y.astype({dtype}, {order}, copy=False)", "torch.from_numpy(y).numpy()"],
            torch=["y.contiguous()", "y.clone()", f"y.to({dtype})", "y.float()", "y.detach()"]
            + [f"y.{name}({memory})" for name in ("contiguous", "clone", "to")]
            + ["torch.from_numpy(y.numpy())"],
        )

    def join(self):
        a, axes = self.axis(), self.some_axes()
        arrays = f"[y, {self.pick('y', 'y', 'y[::1] * 2', 'M.zeros_like(y)', self.other())}]"
        shifts = tuple(self.number(-4, 4) for _ in axes)
        pairs = [(self.number(0, 3), self.number(0, 1)) for _ in self.shape]
        mode = self.pick("constant", "constant", "edge", "reflect", "symmetric", "wrap")
        torch_mode = self.pick("constant", "constant", "replicate", "reflect", "circular")
        least = -1 if torch_mode == "constant" else 0
        flat = tuple(self.number(least, 2) for _ in range(2 * self.number(1, self.rank - 1)))
        return self.by_system(
            [f"M.concatenate({arrays}, {a})", f"M.stack({arrays}, {self.axis(1)})", "M.roll(y, 2)"]
            + [
                f"M.roll(y, {shifts}, {axes})" if axes else "M.roll(y, 1)",
                f"M.{self.pick(*'hv')}stack({arrays})",
            ],
            not_torch=[f"M.pad(y, {pairs or 1}, {mode!r})"] * self.rank
            + ["M.concatenate([y], None)"],
            torch=[f"F.pad(y, {flat}, {torch_mode!r})"] * 2,
        )

    def elementwise(self):
        other = self.pick(self.other(), self.other(), 2, 0.5)
        operator = self.pick(*"+-*")
        choices = [f"y {operator} {other}", f"{other} {operator} y", "-y", "M.tanh(y)"]
        choices += [f"y {operator}= {self.pick('w', 'w', 3)}", "y += w; y = x"]
        if not self.follows_nan:
            operator = self.pick("/", "//", "%", "&", "|", "<", "==", "+", "*")
            choices += [f"y {operator} {self.pick(other, True, 1j)}", f"{other} {operator} y"] * 2
            choices += ["~y", "abs(y)", "y ** 2", "M.maximum(y, w)", f"M.where(y == 1, w, {other})"]
            choices += [f"y /= {self.pick('w', 2)}", "M.logical_and(y, w)"]
            choices += [f"y {operator} np.{self.pick('int8', 'int64', 'float64')}(2)"]
            if self.system == "torch":
                choices += ["y.masked_fill(w == 1, 1)", "y.rsqrt()", "F.silu(y)", "y.relu()"]
        return self.by_system(choices)

    def reduce(self):
        names = ["sum", "mean", "amax"] + ["any", "argmax", "amin"] * (not self.follows_nan)
        name = self.pick(*names)
        axis = self.axis() if name == "argmax" else self.pick(self.axis(), self.some_axes())
        keep = self.pick(True, False)
        return self.by_system(
            [f"M.{name}(y, axis={axis}, keepdims={keep})"] * 3 + ["y.sum()", "y.max()"],
            torch=[f"y.max({self.axis()}, keepdim={keep}).values", f"y.softmax({self.axis()})"],
        )

    def product(self):
        term = "".join(
            self.pick(*[letter] * 3, "a" if n == self.shape[0] or self.system != "jax" else letter)
            for letter, n in zip("abcdefgh", self.shape, strict=False)
        )
        term = term if self.rank <= 8 else "..."
        letters = sorted(set(term) - {"."})
        output = "".join(self.random.sample(letters, self.number(0, len(letters))))
        renamed = "".join(self.pick(letter, letter.upper()) for letter in term)
        both = sorted(set(term + renamed) - {"."})
        kept = "".join(self.random.sample(both, self.number(0, min(len(both), 4))))
        return self.by_system(
            ["y @ y.mT", "y.mT @ y", "y @ w", "w @ y", "y @ y[(0,) * (y.ndim - 1)]"]
            + [f"M.einsum('{term}->{output}', y)", f"M.einsum('{term}', y)"]
            + [f"M.einsum('{term},{renamed}->{kept}', y, y)"] * 2
            + ["M.einsum('...a,...a->...', y, w)", "y[(0,) * (y.ndim - 2)].T @ y"]
        )

    def einops(self):
        names = [f"a{axis}" for axis in range(self.rank)]
        left, right, sizes = list(names), list(names), ""
        if names and self.random.randrange(2):
            at = self.number(0, self.rank - 1)
            left[at], sizes = f"({names[at]} s)", f", s={self.pick(1, 2, self.shape[at] or 1)}"
            right.append("s")
        self.random.shuffle(right)
        call = self.pick("rearrange", "rearrange", "repeat", "reduce")
        if call == "repeat":
            right.insert(self.number(0, len(right)), "r")
            sizes += f", r={self.number(1, 2)}"
        elif call == "reduce":
            right, sizes = right[1:], f", {self.pick('sum', 'mean', 'max')!r}{sizes}"
        if len(right) > 1 and self.random.randrange(2):
            at = self.number(0, len(right) - 2)
            right[at : at + 2] = [f"({right[at]} {right[at + 1]})"]
        return f"einops.{call}(y, '{' '.join(left)} -> {' '.join(right)}'{sizes})"
