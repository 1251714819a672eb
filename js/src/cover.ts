/** Which cells of folded memory a layout covers. `shapeviz/scene/cover.py` is the twin. */

import { floorDiv, max, min, product } from "./integers";

export interface Cover {
  solid: bigint;
  levels: [extent: bigint, stride: bigint, inner: bigint][];
  span: bigint;
  density: number;
}

const share = (part: bigint, whole: bigint) => Math.min(1, Number(part) / Number(whole));

/** `digits` are [extent, stride], narrowest first. Steps up to the fine ones cannot be seen. */
export function blur(
  digits: [bigint, bigint][],
  width: bigint,
  wrap: bigint,
  fineColumns: bigint,
  fineRows: bigint,
): Cover {
  let [solid, span, density] = [width, width, 1];
  let levels: Cover["levels"] = [];
  for (const [extent, stride] of digits) {
    const grown = span + (extent - 1n) * stride;
    const fineDown = fineRows > 1n && stride <= fineRows * wrap && grown > wrap;
    const stacked = levels.at(-1)?.[1] === wrap;
    if (!levels.length && stride <= solid) {
      solid = grown;
    } else if (fineDown && stride % wrap === 0n && (span <= wrap || stacked)) {
      const [had, , inner] = (stacked && levels.pop()) || [1n, 0n, span];
      const rows = had + (extent - 1n) * (stride / wrap);
      density *= share(had * extent, rows);
      levels.push([rows, wrap, inner]);
    } else if (stride <= fineColumns || (fineDown && wrap % stride)) {
      density *= share(solid * extent * product(levels.map(([count]) => count)), grown);
      [solid, levels] = [grown, []];
    } else {
      levels.push([extent, stride, span]);
    }
    span = grown;
  }
  return { solid, levels, span, density };
}

/**
 * Visit the runs that meet the cells from `low` up to `high`, counted from the lowest address,
 * while `visit` returns true. The result is false if the steps ran out, so the rest is unknown.
 */
export function eachRun(
  cover: Cover,
  low: bigint,
  high: bigint,
  visit: (start: bigint, stop: bigint) => boolean,
): boolean {
  let steps = 2000;
  function walk(depth: number, start: bigint): boolean {
    if (--steps < 0) return false;
    if (!depth) {
      const stop = start + cover.solid;
      return start >= high || stop <= low || visit(max(start, low), min(stop, high));
    }
    const [extent, stride, inner] = cover.levels[depth - 1];
    const first = max(0n, floorDiv(low - start - inner, stride) + 1n);
    const stop = min(start + extent * stride, high);
    for (let at = start + first * stride; at < stop; at += stride) {
      if (!walk(depth - 1, at)) return false;
    }
    return true;
  }
  walk(cover.levels.length, 0n);
  return steps >= 0;
}

/** A sparse pattern stays visible, and never looks solid. */
export const opacity = (density: number) => (density === 1 ? 1 : 0.4 + 0.4 * density);
