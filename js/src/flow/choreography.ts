/** Where each cell is before and after one step, in index space and in memory. */

import { type Box, boxBetween, corner, type Index } from "../boxes";
import { toHex } from "../colour";
import { Side, wholeScale } from "../geometry";
import { floorDiv, max, min } from "../integers";
import type { IndexGrid, Move } from "../scene";
import type { Rect } from "../space";
import type { Tensor } from "../tensor";
import type { Flow } from "./flow";
import type { Tinter } from "./tint";

const INDEX_HEIGHT = 190;
export const STRIP = 26;
export const STRIP_TOPS = [INDEX_HEIGHT + 30, INDEX_HEIGHT + STRIP + 60];
const MOST_CELLS = 640;
const SLICES = 200;
const MOST_SOURCES = 6;

/** A cell that goes from one place to another while its opacity changes. */
export interface Sprite {
  from: Rect;
  to: Rect;
  opacity: [number, number];
  /** When it sets off, from 0 for the first to 1 for the last. */
  delay: number;
  fill?: string;
  label: string;
}

export interface Choreography {
  sprites: Sprite[];
  strips: { rect: Rect; title: string }[];
  sampled: boolean;
}

/** A tensor's cells, or an even sample of them, placed in a part of the stage. */
class Placement {
  readonly indices: Index[] = [];
  readonly sampled: boolean;
  private readonly sides: Side[];
  private readonly scales: number[];
  private readonly sizes: number[];
  private readonly low: bigint;
  private readonly cell: number;
  readonly strip: Rect;

  constructor(
    readonly tensor: Tensor,
    private readonly grid: IndexGrid,
    private readonly left: number,
    width: number,
    row: number,
  ) {
    const { lengths, lowest, digits } = tensor.plan;
    const axes = [grid.columns, grid.rows];
    this.sides = axes.map((own) => new Side(own.map((axis) => lengths[axis])));
    this.scales = wholeScale(this.sides[0], this.sides[1], grid.cell, width, INDEX_HEIGHT, false);
    const counts = this.sides.map(({ span }) => Number(span));
    const down = Math.min(counts[1], Math.max(24, Math.floor(MOST_CELLS / counts[0])), 96);
    const shown = [Math.min(counts[0], Math.floor(MOST_CELLS / down), 200), down];
    this.sampled = shown.some((count, d) => count < counts[d]);
    this.sizes = this.scales.map((scale, d) => (scale * counts[d]) / shown[d]);
    const [columns, rows] = this.sides.map((side, d) => {
      const positions = Array.from(
        { length: shown[d] },
        (_, k) => (BigInt(k) * side.span) / BigInt(shown[d]),
      );
      return [...new Map(positions.map((at) => side.nearest(at)).map((v) => [`${v}`, v])).values()];
    });
    for (const ys of rows) {
      for (const xs of columns) {
        const index: Index = [];
        for (const [d, values] of [xs, ys].entries()) {
          for (const [depth, axis] of axes[d].entries()) index[axis] = values[depth];
        }
        this.indices.push(index);
      }
    }
    const highest = digits.reduce(
      (sum, d) => sum + (d.extent - 1n) * d.stride,
      lowest + tensor.width,
    );
    this.low = min(0n, lowest);
    const cells = Number(max(tensor.buffer, highest) - this.low);
    this.cell = Math.min(34 / Number(tensor.width), width / cells);
    this.strip = [left, STRIP_TOPS[row], this.cell * cells, STRIP];
  }

  inIndex(index: Index): Rect {
    const [x, y] = [this.grid.columns, this.grid.rows].map((axes, d) => {
      const start =
        Number(this.sides[d].position(axes.map((axis) => index[axis]))) * this.scales[d];
      return Math.min(start, Number(this.sides[d].span) * this.scales[d] - this.sizes[d]);
    });
    return [this.left + x, y, this.sizes[0], this.sizes[1]];
  }

  /** The memory strip as cells. Where they are many, each slice shows the first element in it. */
  memory(): [Index, Rect][] {
    const { tensor, strip, low, cell } = this;
    if (!this.sampled) return this.indices.map((index) => [index, this.inMemory(tensor, index)]);
    const slices = Math.min(SLICES, Math.round(strip[2] / cell));
    const address = (slice: number) => low + BigInt(Math.round((strip[2] * slice) / slices / cell));
    return Array.from({ length: slices }, (_, slice): [Index, Rect][] => {
      const [box] = tensor.touching(address(slice), address(slice + 1) - 1n, 1).boxes;
      const [left, right] = [slice, slice + 1].map((at) => Math.round((strip[2] * at) / slices));
      return box ? [[corner(box), [strip[0] + left, strip[1], right - left, STRIP]]] : [];
    }).flat();
  }

  /** Where the element of another view of this buffer lies. */
  inMemory(view: Tensor, index: Index): Rect {
    const size = BigInt(this.tensor.data.cellBytes);
    const address = floorDiv(view.address(index) * BigInt(view.data.cellBytes), size);
    const width = Math.max(2, this.cell * Number(this.tensor.width));
    return [this.left + Number(address - this.low) * this.cell, this.strip[1], width, STRIP];
  }
}

export interface Cast {
  tensors: Tensor[];
  grids: Map<number, IndexGrid>;
  flow: Flow;
  tinter: Tinter;
}

export function choreograph(
  move: Move,
  { tensors, grids, flow, tinter }: Cast,
  width: number,
): Choreography {
  const place = (number: number, left: number, room: number, row: number) =>
    new Placement(tensors[number], grids.get(number) as IndexGrid, left, room, row);
  const nodeOf = ({ tensor }: Placement) => tensor.data.node as number;
  const drawn = move.operands.filter((number) => grids.has(number));
  const share = width / Math.max(1, drawn.length);
  const operands = drawn.map((number, at) => place(number, at * share, share - 16, 0));
  const result = place(move.result, 0, width - 16, 1);
  const look = (placement: Placement, index: Index) => {
    const pixel = tinter.pixel(nodeOf(placement), index);
    const label = Number.isSafeInteger(tinter.address) ? `${tinter.address}` : "";
    return { fill: pixel === undefined ? undefined : toHex(pixel), label };
  };

  const sprites: Sprite[] = [];
  let delay = 0;
  const add = (from: Rect, to: Rect, start: number, end: number, shown: ReturnType<typeof look>) =>
    sprites.push({ from, to, opacity: [start, end], delay, ...shown });
  for (const [at, operand] of operands.entries()) {
    for (const index of operand.indices) {
      const cell = operand.inIndex(index);
      add(cell, cell, 1, -1, look(operand, index));
    }
    for (const [index, home] of operand.memory()) {
      add(home, home, 1, move.still && !at && !operand.sampled ? 0.25 : 1, look(operand, index));
    }
  }
  const earliest = Math.min(...operands.map(nodeOf));
  for (const [order, index] of result.indices.entries()) {
    delay = order / result.indices.length;
    const own = look(result, index);
    const cell = result.inIndex(index);
    const home = (move.still ? (operands[0] ?? result) : result).inMemory(result.tensor, index);
    const reached = flow.sources(nodeOf(result), [boxBetween(index, index)], earliest);
    for (const operand of operands) {
      const { boxes = [], exact } = reached.get(nodeOf(operand)) ?? {};
      for (const source of exact
        ? someOf(boxes, result.indices.length > 64 ? 1 : MOST_SOURCES)
        : []) {
        const shown = look(operand, source);
        add(operand.inIndex(source), cell, 1, 1, shown);
        if (!move.still) add(operand.inMemory(operand.tensor, source), home, 1, 1, shown);
      }
    }
    // The result's own cells appear at the end, over whatever has flown to their places.
    add(cell, cell, -9, 1, own);
    if (move.still && !operands[0]?.sampled) add(home, home, 1, 1, own);
  }
  for (const [index, home] of move.still ? [] : result.memory()) {
    add(home, home, -9, 1, look(result, index));
  }

  const strips = operands.map(({ strip, tensor }) => ({
    rect: strip,
    title: `memory of ${tensor.data.name}`,
  }));
  if (!move.still) strips.push({ rect: result.strip, title: "new memory" });
  return { sprites, strips, sampled: [result, ...operands].some(({ sampled }) => sampled) };
}

/** The first few indices of some boxes. */
function someOf(boxes: Box[], most: number): Index[] {
  const spread = (box: Box) =>
    box.reduce<Index[]>(
      (found, [start, count, step]) =>
        found
          .flatMap((index) =>
            Array.from({ length: Math.min(Number(count), most) }, (_, k) => [
              ...index,
              start + BigInt(k) * step,
            ]),
          )
          .slice(0, most),
      [[]],
    );
  return boxes.slice(0, most).flatMap(spread).slice(0, most);
}
