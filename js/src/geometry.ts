/** Facet geometry. `shapeviz/scene/geometry.py` is the twin, for a grid that is seen whole. */

import { ceilDiv, clamp, floorDiv, max, min } from "./integers";

export const LEGIBLE = 13;
const FACET_PITCH = 8;

export interface Level {
  extent: bigint;
  pitch: bigint;
  size: bigint;
}

/** The rows or the columns of a grid: nested levels, outermost first. Positions count cells. */
export class Side {
  readonly levels: Level[] = [];
  readonly span: bigint;

  constructor(extents: bigint[]) {
    let span = 1n;
    let gap = 0n;
    for (const extent of extents.toReversed()) {
      if (this.levels.length && extent > 1n) gap = max(gap + 1n, span / 12n);
      this.levels.unshift({ extent, pitch: span + gap, size: span });
      span += (extent - 1n) * (span + gap);
    }
    this.span = span;
  }

  position(values: bigint[]): bigint {
    return values.reduce((sum, value, depth) => sum + value * this.levels[depth].pitch, 0n);
  }

  /** The values of the cell nearest to a position. */
  nearest(position: bigint): bigint[] {
    let rest = position;
    return this.levels.map(({ extent, pitch, size }) => {
      const value = clamp((rest + (pitch - size) / 2n) / pitch, 0n, extent - 1n);
      rest -= value * pitch;
      return value;
    });
  }

  /** The values of the cell at a position, unless a gap is there. */
  at(position: bigint): bigint[] | undefined {
    const values = this.nearest(position);
    return this.position(values) === position ? values : undefined;
  }

  /** Each `step`th block at a depth that meets the positions `from` to `to`: value and start. */
  blocks(depth: number, from: bigint, to: bigint, step = 1n): [bigint, bigint][] {
    const { extent, pitch, size } = this.levels[depth];
    const found: [bigint, bigint][] = [];
    for (const [, start] of depth ? this.blocks(depth - 1, from, to) : [[0n, 0n]]) {
      const first = max(0n, ceilDiv(from - start - size + 1n, pitch));
      const last = min(extent - 1n, floorDiv(to - start, pitch));
      for (let value = ceilDiv(first, step) * step; value <= last; value += step) {
        found.push([value, start + value * pitch]);
      }
    }
    return found;
  }

  /** The start and size of each gap between facets that is wide enough to draw. */
  gaps(scale: number, from: bigint, to: bigint): [bigint, bigint][] {
    const found: [bigint, bigint][] = [];
    for (const [depth, { extent, pitch, size }] of this.levels.slice(0, -1).entries()) {
      if (extent > 1n && Number(pitch) * scale < FACET_PITCH) break;
      for (const [value, start] of this.blocks(depth, from - pitch + size, to)) {
        if (value < extent - 1n) found.push([start + size, pitch - size]);
      }
    }
    return found;
  }

  /** The value and start of each labelled block at a depth. A label needs `room` pixels. */
  ticks(depth: number, scale: number, room: number, from: bigint, to: bigint): [bigint, bigint][] {
    const { pitch } = this.levels[depth];
    const period = this.levels.slice(0, depth).findLast(({ extent }) => extent > 1n)?.pitch;
    if (period && Number(period) * scale < room) return [];
    const ticks = this.blocks(depth, from, to, roundStep(room / (Number(pitch) * scale)));
    return ticks.filter(([value]) => !period || Number(period - value * pitch) * scale >= room);
  }
}

/** The first of 1, 2, 5, 10, 20... that is at least `least`. */
function roundStep(least: number): bigint {
  if (least <= 1) return 1n;
  const power = 10n ** BigInt(`${BigInt(Math.ceil(least))}`.length - 1);
  return power * ([1n, 2n, 5n].find((step) => step * power >= least) ?? 10n);
}

/** Pixels per cell, across and down, that show the whole grid. */
export function wholeScale(
  columns: Side,
  rows: Side,
  cell: number[],
  width: number,
  height: number,
  fill: boolean,
): [number, number] {
  const across = Math.min(width / Number(columns.span), cell[0]);
  const down = Math.min(height / Number(rows.span), cell[1]);
  const square = Math.min(across, down);
  if (square >= LEGIBLE) return [across, Math.min(down, Math.max(across, 22))];
  if (fill) return [across, down];
  const least = ({ span, levels }: Side) =>
    Math.max(square, 150 / Number(span), 56 / Number(levels.at(-1)?.extent ?? 1));
  return [Math.min(across, least(columns)), Math.min(down, least(rows))];
}

/** How much of a pattern to show. One that repeats within a few pixels fades to its mean. */
export const contrast = (period: number) => Math.min(1, Math.max(0, (period - 2) / 4));
