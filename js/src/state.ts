/** What the reader has chosen and is pointing at. Views redraw the part that a change names. */

import { corner, countOf, NOTHING, type Selection } from "./boxes";
import type { Options } from "./space";
import type { Spot, Tensor } from "./tensor";

/** In rising order of cost: the overlays, what is selected, or everything. */
export type Change = "pointer" | "selection" | "all";

export class State {
  readonly options: Options = { bytes: false, ramp: 0, dragPans: false };
  hover?: Spot;
  /** The last cell that was clicked or typed. */
  pinned?: Spot;
  axis?: [tensor: Tensor, axis: number];
  /** The tensor whose indices are selected. */
  subject?: Tensor;
  selection: Selection = NOTHING;
  message = "";

  constructor(
    readonly changed: (change: Change) => void,
    private readonly report: () => void,
  ) {}

  get spot(): Spot | undefined {
    return this.hover ?? this.pinned;
  }

  point(hover?: Spot, axis?: [Tensor, number]): void {
    [this.hover, this.axis, this.message] = [hover, axis, ""];
    this.changed("pointer");
  }

  say(message: string): void {
    this.message = message;
    this.changed("pointer");
  }

  /** Show a selection. One of a single element pins that element. */
  select(tensor: Tensor, selection: Selection, pinned?: Spot): void {
    const single = countOf(selection.boxes) === 1n;
    this.pinned = pinned ?? (single ? tensor.spotOf(corner(selection.boxes[0])) : undefined);
    [this.subject, this.selection, this.message] = [tensor, selection, ""];
    this.changed("selection");
  }

  /** Show a selection that the reader has finished making, and tell Python. */
  commit(tensor: Tensor, selection: Selection, pinned?: Spot): void {
    this.select(tensor, selection, pinned);
    this.report();
  }
}
