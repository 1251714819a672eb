/** The visible part of one side of a grid. Its origin is exact however far along it lies. */

import { type Box, lastOf } from "./boxes";
import type { Side } from "./geometry";
import { ceilDiv, floor, floorDiv, max, min } from "./integers";

export type Interval = [start: number, stop: number];

const FINEST = 4; // pixels; closer marks join into one

export class Track {
  private origin = 0n;
  private fraction = 0;

  constructor(
    readonly side: Side,
    public scale: number,
    public pixels: number,
  ) {}

  /** The position under a pixel. */
  at(pixel: number): bigint {
    return this.origin + floor(this.fraction + pixel / this.scale);
  }

  /** The pixel at which a position starts. */
  pixel(position: bigint): number {
    return (Number(position - this.origin) - this.fraction) * this.scale;
  }

  /** The first and last positions in view. */
  get window(): [bigint, bigint] {
    const last = this.side.span - 1n;
    return [
      this.origin,
      this.pixel(last) < this.pixels + 0.01 ? last : this.at(this.pixels - 0.01),
    ];
  }

  /** How many pixels the cells in view take. */
  get filled(): number {
    return Math.min(this.pixels, this.pixel(this.side.span));
  }

  pan(pixels: number): void {
    this.move(pixels / this.scale);
  }

  zoom(scale: number, anchor: number): void {
    const cells = anchor / this.scale - anchor / scale;
    this.scale = scale;
    this.move(cells);
  }

  centre(position: bigint): void {
    [this.origin, this.fraction] = [position, 0.5];
    this.pan(-this.pixels / 2);
  }

  /** Pan as little as brings a position into view. */
  reveal(position: bigint): void {
    const start = this.pixel(position);
    const overshoot = start + this.scale - this.pixels;
    if (Math.abs(start) > 2 * this.pixels) this.centre(position);
    else if (start < 0) this.pan(start);
    else if (overshoot > 0) this.pan(overshoot);
  }

  /** The pixels in view that a box covers. It has one range for each level. */
  intervals(box: Box): Interval[] {
    const found: Interval[] = [];
    const { levels } = this.side;
    const [from, to] = this.window;
    const lasts = box.map(lastOf);
    const edge = (depth: number, values: bigint[]) =>
      this.side.position(values.map((value, at) => (at < depth ? 0n : value)));
    const firsts = box.map(([start]) => start);
    const walk = (depth: number, base: bigint) => {
      const [start, count, step] = box[depth] ?? [0n, 1n, 1n];
      const pitch = levels[depth]?.pitch ?? 1n;
      const joined = count > 1n && Number(pitch * step) * this.scale < FINEST;
      if (joined || depth === box.length || (depth === box.length - 1 && step === 1n)) {
        const [low, high] = [base + edge(depth, firsts), base + edge(depth, lasts)];
        if (high >= from && low <= to) {
          found.push([this.pixel(max(low, from - 1n)), this.pixel(min(high, to + 1n) + 1n)]);
        }
        return;
      }
      const first = base + start * pitch;
      const last = min(count - 1n, floorDiv(to - first, pitch * step));
      let k = max(0n, ceilDiv(from - first - pitch + 1n, pitch * step));
      for (; k <= last; k++) walk(depth + 1, first + k * step * pitch);
    };
    walk(0, 0n);
    return found;
  }

  private move(cells: number): void {
    const total = this.fraction + cells;
    this.origin += floor(total);
    this.fraction = total - Math.floor(total);
    const shown = this.pixels / this.scale;
    if (this.pixel(this.side.span) < this.pixels) {
      this.origin = this.side.span - BigInt(Math.ceil(shown));
      this.fraction = Math.ceil(shown) - shown;
    }
    if (this.origin < 0n) [this.origin, this.fraction] = [0n, 0];
  }
}
