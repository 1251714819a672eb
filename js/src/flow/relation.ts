/** Follows boxes of indices through one piece of a relation. `engine/relation.py` is the twin. */

import { type Box, inRange, lastOf, MAX_BOXES, type Range, wholeBox } from "../boxes";
import { abs, ceilDiv, max, min, mod } from "../integers";
import { type Digit, search } from "../inverse";
import type { AxisMapData, PieceData } from "../scene";

interface AxisMap {
  offset: bigint;
  terms: [counter: number, step: bigint][];
  table?: bigint[];
}

export interface Piece {
  counters: bigint[];
  output: AxisMap[];
  input: AxisMap[];
  opaque: boolean;
}

/** The answer takes more boxes than can be held. */
export class TooScattered extends Error {}

const readMap = ([offset, terms, table]: AxisMapData): AxisMap => ({
  offset: BigInt(offset),
  terms: terms.map(([counter, step]) => [counter, BigInt(step)]),
  table: table?.map(BigInt),
});

export const readPiece = ([counters, output, input, opaque]: PieceData): Piece => ({
  counters: counters.map(BigInt),
  output: output.map(readMap),
  input: input.map(readMap),
  opaque,
});

/** The input indices joined to a box of output ones, or the reverse. Boxes may overlap. */
export function follow(piece: Piece, box: Box, forward: boolean): Box[] {
  const [start, end] = forward ? [piece.input, piece.output] : [piece.output, piece.input];
  const found: Box[] = [];
  for (const counters of preimage(start, piece.counters, box)) image(end, counters, found);
  return found;
}

/** Where counters that vary do not give one range, fix one of them at each value in turn. */
function image(maps: AxisMap[], counters: Box, found: Box[]): void {
  const box: Box = [];
  const used = new Set<number>();
  for (const { offset, terms, table } of maps) {
    let [low, step, count] = [offset, 1n, 1n];
    const moving: [stride: bigint, length: bigint, counter: number][] = [];
    for (const [counter, factor] of terms) {
      const values = counters[counter];
      low += factor * (factor > 0n ? values[0] : lastOf(values));
      if (factor && values[1] > 1n) moving.push([abs(factor) * values[2], values[1], counter]);
    }
    for (const [stride, length, counter] of moving.sort((a, b) => Number(a[0] - b[0]))) {
      const uneven = count > 1n && (stride % step || stride > step * count);
      if (uneven || table || used.has(counter)) {
        const split = uneven ? moving.reduce((a, b) => (b[1] < a[1] ? b : a))[2] : counter;
        const [first, values, every] = counters[split];
        for (let k = 0n; k < values; k++) {
          image(maps, counters.with(split, [first + k * every, 1n, 1n]), found);
        }
        return;
      }
      if (count === 1n) step = stride;
      count += (length - 1n) * (stride / step);
      used.add(counter);
    }
    box.push([table ? table[Number(low)] : low, count, step]);
  }
  if (found.push(box) > MAX_BOXES) throw new TooScattered();
}

function preimage(maps: AxisMap[], counters: bigint[], box: Box): Box[] {
  return maps.reduce(
    (found, map, axis) => {
      const hits = map.table?.flatMap((entry, at): Range[] =>
        inRange(box[axis], entry) ? [[BigInt(at), 1n, 1n]] : [],
      );
      return meeting(
        found,
        (hits ?? [box[axis]]).flatMap((values) => solve(map, counters, values)),
      );
    },
    [wholeBox(counters)],
  );
}

/** The counters whose sum is one of `values`: those within its ends, and on its step. */
function solve({ offset, terms }: AxisMap, counters: bigint[], values: Range): Box[] {
  const steps = counters.map(() => 0n);
  for (const [counter, step] of terms) steps[counter] += step;
  const within = between(counters, steps, values[0] - offset, lastOf(values) - offset);
  const period = values[1] > 1n ? values[2] : 1n;
  const wanted = mod(values[0] - offset, period);
  const rests = steps.map((step, counter) => (counters[counter] > 1n ? mod(step, period) : 0n));
  const stray = rests.flatMap((rest, counter) => (rest ? [counter] : []));
  if (stray.length === 1) {
    const [first, every] = congruence(rests[stray[0]], wanted, period) ?? [counters[stray[0]], 1n];
    const count = ceilDiv(counters[stray[0]] - first, every);
    return meeting(within, [wholeBox(counters).with(stray[0], [first, count, every])]);
  }
  const reach = rests.reduce((sum, rest, counter) => sum + rest * counters[counter], 0n);
  if (reach / period > MAX_BOXES) throw new TooScattered();
  const options: Box[] = [];
  for (let sum = wanted; sum <= reach; sum += period) {
    options.push(...between(counters, rests, sum, sum));
  }
  return meeting(within, options);
}

function between(lengths: bigint[], steps: bigint[], low: bigint, high: bigint): Box[] {
  const moving = steps.flatMap((step, axis) => (step && lengths[axis] > 1n ? [axis] : []));
  const digits: Digit[] = [];
  let [reach, lowest] = [0n, 0n];
  for (const axis of moving.sort((a, b) => Number(abs(steps[a]) - abs(steps[b])))) {
    const [extent, stride, flipped] = [lengths[axis], abs(steps[axis]), steps[axis] < 0n];
    digits.unshift({ axis, extent, stride, flipped, reach, common: 1n, inverse: 0n, period: 1n });
    reach += (extent - 1n) * stride;
    if (flipped) lowest -= (extent - 1n) * stride;
  }
  const { boxes, complete } = search({ lengths, lowest, digits }, low, high, MAX_BOXES, 4000);
  if (!complete) throw new TooScattered();
  return boxes;
}

/** The least x for which `factor * x` is `wanted` modulo `period`, and how often that recurs. */
function congruence(factor: bigint, wanted: bigint, period: bigint): [bigint, bigint] | undefined {
  let [divisor, next, x, nextX] = [factor, period, 1n, 0n];
  while (next) {
    const times = divisor / next;
    [divisor, next, x, nextX] = [next, divisor - times * next, nextX, x - times * nextX];
  }
  if (wanted % divisor) return;
  return [mod((wanted / divisor) * x, period / divisor), period / divisor];
}

function common(a: Range, b: Range): Range {
  const solved = congruence(a[2], b[0] - a[0], b[2]);
  if (!solved) return [0n, 0n, 1n];
  const step = a[2] * solved[1];
  const low = max(a[0], b[0]);
  const first = low + mod(a[0] + solved[0] * a[2] - low, step);
  return [first, ceilDiv(min(lastOf(a), lastOf(b)) + 1n - first, step), step];
}

function meeting(boxes: Box[], others: Box[]): Box[] {
  if (boxes.length * others.length > 16 * MAX_BOXES) throw new TooScattered();
  return boxes
    .flatMap((box) => others.map((other) => box.map((range, at) => common(range, other[at]))))
    .filter((box) => box.every(([, count]) => count > 0n));
}
