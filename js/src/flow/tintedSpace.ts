/** An index grid whose cells have the colour and address of the input that they come from. */

import { type Box, type Index, readSelection } from "../boxes";
import { toHex, toPixel } from "../colour";
import { IndexSpace } from "../indexSpace";
import type { IndexGrid, NodeData } from "../scene";
import { addressText, type Cell, type Face, type Options, type Pair, type Raster } from "../space";
import type { Tensor } from "../tensor";
import type { Track } from "../track";
import { Denoiser, pixelOf, type Tinter } from "./tint";

const JITTERS = 16;

/** A side cut into bands of pixels. Each band has some positions in it to sample, as axis values. */
interface Bands {
  of: Int32Array;
  values: Float64Array[][];
}

export class TintedSpace extends IndexSpace {
  readonly marked?: Box[];
  private readonly node: number;

  constructor(
    private readonly tensors: Tensor[],
    private readonly grid: IndexGrid,
    options: Options,
    private readonly flow: NodeData[],
    private readonly tinter: Tinter,
  ) {
    super(tensors[grid.tensor], grid, options);
    this.node = this.tensor.data.node as number;
    this.marked = grid.marked && readSelection({ boxes: grid.marked, exact: true }).boxes;
  }

  face(cell: Cell): Face | undefined {
    const { tinter, node } = this;
    const face = super.face(cell);
    const index = this.indexAt(cell, "at");
    if (!face || !index) return;
    const second = this.flow[node].mixed ? tinter.pixel(node, index, 1) : undefined;
    const first = tinter.pixel(node, index);
    if (first === undefined)
      return { style: tinter.computed ? "unknown" : "gap", fill: "", label: "" };
    face.fill = toHex(first);
    if (second !== undefined && second !== first) face.half = toHex(second);
    if (!this.flow[node].paint) {
      const address = tinter.address * (this.options.bytes ? tinter.cellBytes : 1);
      face.label = Number.isSafeInteger(address) ? `${address}` : "";
    }
    return this.grid.steps ? this.withStep(face, index, ...this.grid.steps) : face;
  }

  paint(tracks: Pair<Track>, { pixels, width, height, density, draft, theme }: Raster): void {
    const most = draft ? 56 : 110;
    const [columns, rows] = [width, height].map((size, d) => bands(tracks[d], size, density, most));
    const samples = Math.min(
      Math.max(columns.values[0].length, rows.values[0].length),
      draft ? 2 : 4,
    );
    const gap = toPixel(theme.gap);
    const layers = [0, 1].slice(0, this.flow[this.node].mixed ? 2 : 1);
    const [first, second = first] = layers.map((choice) => {
      const [hues, shades] = this.sample(columns, rows, samples, choice);
      return Uint32Array.from(hues, (hue, at) => pixelOf(hue, shades[at]) ?? gap);
    });
    const blend = first.map((a, at) => (((a ^ second[at]) & 0xfefefefe) >>> 1) + (a & second[at]));
    for (let y = 0, at = 0; y < height; y++) {
      const row = rows.of[y] * columns.values.length;
      for (let x = 0; x < width; x++) pixels[at++] = blend[row + columns.of[x]];
    }
  }

  private sample(columns: Bands, rows: Bands, samples: number, choice: number): Float64Array[] {
    const { tinter, node } = this;
    const [across, down] = this.axes;
    const count = columns.values.length * rows.values.length;
    const [hues, shades] = [new Denoiser(count, samples), new Denoiser(count, samples)];
    const index = tinter.indexOf(node);
    let [pixel, seed] = [0, 1];
    for (const row of rows.values) {
      for (const column of columns.values) {
        let [hue, hueSquares, shade, shadeSquares] = [0, 0, 0, 0];
        for (let k = 0; k < samples; k++) {
          seed = Math.imul(seed, 1664525) + 1013904223;
          const xs = column[(seed >>> 26) % column.length];
          const ys = row[(seed >>> 20) % row.length];
          for (let at = 0; at < xs.length; at++) index[across[at]] = xs[at];
          for (let at = 0; at < ys.length; at++) index[down[at]] = ys[at];
          tinter.follow(node, choice);
          hue += tinter.hue;
          hueSquares += tinter.hue ** 2;
          shade += tinter.shade;
          shadeSquares += tinter.shade ** 2;
        }
        hues.add(pixel, hue, hueSquares);
        shades.add(pixel++, shade, shadeSquares);
      }
    }
    return [hues.finish(), shades.finish()];
  }

  /** This tensor is a reshape of `via`. A step that differs from the first one is flagged. */
  private withStep(face: Face, index: Index, via: number, axis: number): Face {
    const source = this.tensors[via];
    const address = (at: Index) => {
      let ordinal = at.reduce((sum, i, a) => sum * this.tensor.plan.lengths[a] + i, 0n);
      const own = source.plan.lengths.toReversed().map((length) => {
        const value = ordinal % length;
        ordinal /= length;
        return value;
      });
      return source.address(own.reverse());
    };
    const stepTo = (at: Index) => address(at) - address(at.with(axis, at[axis] - 1n));
    const label = addressText(source, address(index), this.options);
    if (!index[axis]) return { ...face, label };
    const step = stepTo(index);
    const note = `${step < 0n ? "" : "+"}${addressText(source, step, this.options)}`;
    return {
      ...face,
      label,
      note,
      flagged: step !== stepTo(index.map((_, a) => BigInt(a === axis))),
    };
  }
}

/** One band for each cell in view if they are few, and else `most` equal ones. */
function bands(track: Track, size: number, density: number, most: number): Bands {
  const [from, to] = track.window;
  const valuesAt = (position: bigint) => Float64Array.from(track.side.nearest(position), Number);
  if (to - from < most) {
    const length = Number(to - from) + 1;
    const cell = (x: number) => Math.min(length - 1, Number(track.at((x + 0.5) / density) - from));
    return {
      of: Int32Array.from({ length: size }, (_, x) => cell(x)),
      values: Array.from({ length }, (_, at) => [valuesAt(from + BigInt(at))]),
    };
  }
  // The fractions of the square roots of whole numbers share no rhythm with any layout.
  const sample = (band: number, k: number) =>
    valuesAt(
      track.at(((band + (Math.sqrt(7919 * (band * JITTERS + k + 1)) % 1)) * track.filled) / most),
    );
  return {
    of: Int32Array.from({ length: size }, (_, x) => (x * most) / size),
    values: Array.from({ length: most }, (_, band) =>
      Array.from({ length: JITTERS }, (_, k) => sample(band, k)),
    ),
  };
}
