/** Runs the inverse plan that Python prepared. `shapeviz/engine/inverse.py` is the twin. */

import { type Box, wholeBox } from "./boxes";
import { ceilDiv, floorDiv, max, min, mod } from "./integers";
import type { Big, DigitData } from "./scene";

export interface Digit {
  axis: number;
  extent: bigint;
  stride: bigint;
  flipped: boolean;
  reach: bigint;
  common: bigint;
  inverse: bigint;
  period: bigint;
}

export interface Plan {
  lengths: bigint[];
  lowest: bigint;
  digits: Digit[];
}

/** If `complete` is false the search stopped early, so there may be more. */
export interface Found {
  boxes: Box[];
  complete: boolean;
}

export const readPlan = (lengths: Big[], lowest: Big, digits: DigitData[]): Plan => ({
  lengths: lengths.map(BigInt),
  lowest: BigInt(lowest),
  digits: digits.map(([axis, extent, stride, flipped, reach, common, inverse, period]) => ({
    axis,
    flipped,
    extent: BigInt(extent),
    stride: BigInt(stride),
    reach: BigInt(reach),
    common: BigInt(common),
    inverse: BigInt(inverse),
    period: BigInt(period),
  })),
});

function valuesOf({ extent, flipped }: Digit, first: bigint, last: bigint): Box[number] {
  return [flipped ? extent - 1n - last : first, last - first + 1n, 1n];
}

/** The indices with an address from `from` to `to` inclusive, as up to `most` boxes. */
export function search(plan: Plan, from: bigint, to: bigint, most: number, steps: number): Found {
  const boxes: Box[] = [];
  const box = wholeBox(plan.lengths);
  let left = steps;

  function visit(level: number, low: bigint, high: bigint): boolean {
    const digit = plan.digits[level];
    const { axis, stride, reach } = digit;
    let value = max(0n, ceilDiv(low - reach, stride));
    const last = min(digit.extent - 1n, floorDiv(high, stride));
    const insideFirst = max(value, ceilDiv(low, stride));
    const insideLast = min(last, floorDiv(high - reach, stride));
    let period = 1n;
    if (low === high) {
      if (low % digit.common) return true;
      period = digit.period;
      value += mod((low / digit.common) * digit.inverse - value, period);
    }
    while (value <= last) {
      if (--left < 0) return false;
      if (insideFirst <= value && value <= insideLast) {
        if (boxes.length === most) return false;
        box[axis] = valuesOf(digit, value, insideLast);
        boxes.push([...box]);
        value = insideLast + 1n;
        continue;
      }
      box[axis] = valuesOf(digit, value, value);
      if (!visit(level + 1, low - value * stride, high - value * stride)) return false;
      value += period;
    }
    box[axis] = [0n, digit.extent, 1n];
    return true;
  }

  if (plan.lengths.includes(0n) || from > to) return { boxes, complete: true };
  if (plan.digits.length)
    return { boxes, complete: visit(0, from - plan.lowest, to - plan.lowest) };
  return { boxes: from <= plan.lowest && plan.lowest <= to ? [box] : [], complete: true };
}

/** A box that holds every index with an address from `from` to `to`, and maybe others. */
export function enclose(plan: Plan, from: bigint, to: bigint): Box {
  const box = wholeBox(plan.lengths);
  const reach = plan.digits.reduce((sum, { extent, stride }) => sum + (extent - 1n) * stride, 0n);
  for (const digit of plan.digits) {
    const others = reach - (digit.extent - 1n) * digit.stride;
    const first = max(0n, ceilDiv(from - plan.lowest - others, digit.stride));
    const last = min(digit.extent - 1n, floorDiv(to - plan.lowest, digit.stride));
    box[digit.axis] = valuesOf(digit, first, last);
  }
  return box;
}
