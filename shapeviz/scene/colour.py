"""The colour ramp: hue tells the run of memory, lightness the place in the run.

Cells are light in both themes, so dark labels always read. `js/src/colour.ts` is the twin.
"""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

from . import Ramp

HUES, SHADES = 128, 32
HALF = 0.500001  # rounds a tie up, whatever the order in which its terms were summed
LONE_SHADE = 18  # for a run that has only one place

_OKLAB_TO_LMS = np.array(
    [
        [1, 0.3963377774, 0.2158037573],
        [1, -0.1055613458, -0.0638541728],
        [1, -0.0894841775, -1.291485548],
    ]
)
_LMS_TO_RGB = np.array(
    [
        [4.0767416621, -3.3077115913, 0.2309699292],
        [-1.2684380046, 2.6097574011, -0.3413193965],
        [-0.0041960863, -0.7034186147, 1.707614701],
    ]
)


@cache
def palette() -> NDArray[np.uint8]:
    """sRGB at `hue * SHADES + shade`, evenly spaced in OKLCH."""
    hue, shade = np.divmod(np.arange(HUES * SHADES), SHADES)
    angle, depth = np.radians(25 + 275 * hue / (HUES - 1)), shade / (SHADES - 1)
    chroma = 0.045 + 0.08 * depth
    lab = np.stack([0.915 - 0.17 * depth, chroma * np.cos(angle), chroma * np.sin(angle)], -1)
    linear = np.clip((lab @ _OKLAB_TO_LMS.T) ** 3 @ _LMS_TO_RGB.T, 0, 1)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.asarray(255 * encoded + 0.5, np.uint8)


@cache
def hex_palette() -> list[str]:
    return ["#" + code for code in palette().tobytes().hex(" ", 3).split()]


def scales(ramp: Ramp) -> tuple[float, float, float]:
    """Palette steps for one run, for one place in a run, and the shade of a run's first place."""
    per_run = (HUES - 1) / max(ramp["runs"] - 1, 1)
    if ramp["shades"] == 1:
        return per_run, 0, LONE_SHADE
    return per_run, (SHADES - 1) / (ramp["shades"] - 1), 0


def colours(ramp: Ramp, addresses: list[int]) -> list[str]:
    """The colour of the element that starts at each address."""
    codes, base, run = hex_palette(), ramp["base"], ramp["run"]
    per_run, per_place, first = scales(ramp)
    return [
        codes[
            int((address - base) // run * per_run + HALF) * SHADES
            + int((address - base) % run * per_place + first + HALF)
        ]
        for address in addresses
    ]
