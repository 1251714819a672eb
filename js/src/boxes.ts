/** A set of indices is a union of disjoint strided boxes, never a list of elements. */

import { abs, min, product } from "./integers";
import type { SelectionData } from "./scene";

export type Index = bigint[];
export type Range = [start: bigint, count: bigint, step: bigint];
export type Box = Range[];

/** If `exact` is false, the one box only encloses what was meant. */
export interface Selection {
  boxes: Box[];
  exact: boolean;
}

export const MAX_BOXES = 256;
export const NOTHING: Selection = { boxes: [], exact: true };

export const corner = (box: Box): Index => box.map(([start]) => start);

export const wholeBox = (lengths: bigint[]): Box => lengths.map((length) => [0n, length, 1n]);

export const lastOf = ([start, count, step]: Range) => start + (count - 1n) * step;

export const boxBetween = (a: Index, b: Index): Box =>
  a.map((value, axis) => [min(value, b[axis]), abs(value - b[axis]) + 1n, 1n]);

export const countOf = (boxes: Box[]) =>
  boxes.reduce((total, box) => total + product(box.map(([, count]) => count)), 0n);

export const inRange = ([start, count, step]: Range, value: bigint) =>
  value >= start && (value - start) % step === 0n && (value - start) / step < count;

export function rangeText([start, count, step]: Range): string {
  if (count === 1n) return `${start}`;
  return `${start}:${start + (count - 1n) * step + 1n}${step > 1n ? `:${step}` : ""}`;
}

export const readSelection = ({ boxes, exact }: SelectionData): Selection => ({
  boxes: boxes.map((box) => box.map((range) => range.map(BigInt) as Range)),
  exact,
});

export const writeSelection = ({ boxes, exact }: Selection): SelectionData => ({
  boxes: boxes.map((box) => box.map(([start, count, step]) => [`${start}`, `${count}`, `${step}`])),
  exact,
});
