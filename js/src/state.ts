/** What the reader has chosen and is pointing at. Views redraw the part that a change names. */

import { type Box, boxBetween, corner, countOf, NOTHING, type Selection } from "./boxes";
import type { Options } from "./space";
import type { Spot, Tensor } from "./tensor";

/** In rising order of cost: the overlays, what is selected, or everything. */
export type Change = "pointer" | "selection" | "all";

/** For each tensor, the elements that are joined to some of one tensor's. */
export type Follow = (tensor: Tensor, boxes: Box[]) => Map<Tensor, Selection>;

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
  follow?: Follow;
  private readonly followed = new WeakMap<object, Map<Tensor, Selection>>();

  constructor(
    readonly changed: (change: Change) => void,
    private readonly report: () => void,
  ) {}

  get spot(): Spot | undefined {
    return this.hover ?? this.pinned;
  }

  /** The elements of a tensor that a spot stands for, in other steps too. */
  litBy(spot: Spot, tensor: Tensor): Selection | undefined {
    return (
      spot.index && this.joined(spot, spot.tensor, [boxBetween(spot.index, spot.index)], tensor)
    );
  }

  /** The selection, as it falls on a tensor. */
  selected(tensor?: Tensor): Selection {
    const { subject, selection } = this;
    if (!subject || !tensor || subject === tensor) return selection;
    return this.joined(selection, subject, selection.boxes, tensor) ?? NOTHING;
  }

  private joined(key: object, from: Tensor, boxes: Box[], to: Tensor): Selection | undefined {
    if (this.follow && !this.followed.has(key)) this.followed.set(key, this.follow(from, boxes));
    return this.followed.get(key)?.get(to);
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
