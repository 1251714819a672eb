/** The axes of the result as chips. Dragging one to another place asks for that permutation. */

import { element } from "../dom";
import type { Big } from "../scene";

export class AxisChips {
  private readonly holder = element("span", "sv-chips");
  readonly root = element("div", "sv-row", {}, element("span", "", {}, "drag axes"), this.holder);
  /** The chip to focus once the answer has come. */
  private wanted?: number;
  private unanswered = 0;

  constructor(private readonly permute: (order: number[]) => void) {}

  show(lengths: Big[]): void {
    const chips = lengths.map((length, axis) => this.build(axis, length, lengths.length));
    this.holder.replaceChildren(...chips);
    if (lengths.length < 2) this.holder.replaceChildren("there is no result with two axes or more");
    if (this.wanted !== undefined) chips[this.wanted]?.focus();
    this.unanswered = Math.max(0, this.unanswered - 1);
    if (!this.unanswered) this.wanted = undefined;
  }

  private move(from: number, to: number, rank: number): void {
    if (to === from || to < 0 || to >= rank) return;
    const others = Array.from({ length: rank }, (_, axis) => axis).toSpliced(from, 1);
    this.wanted = to;
    this.unanswered++;
    this.permute(others.toSpliced(to, 0, from));
  }

  private build(axis: number, length: Big, rank: number): HTMLElement {
    const title = "Drag it, or press the left and right arrows";
    const chip = element("button", "", { type: "button", title }, `axis ${axis}: ${length ?? "?"}`);
    let start: { x: number; y: number; places: DOMRect[] } | undefined;
    chip.onpointerdown = ({ clientX, clientY, pointerId }) => {
      const places = [...this.holder.children].map((each) => each.getBoundingClientRect());
      start = { x: clientX, y: clientY, places };
      chip.setPointerCapture(pointerId);
    };
    chip.onpointermove = ({ clientX, clientY }) => {
      if (start) chip.style.translate = `${clientX - start.x}px ${clientY - start.y}px`;
    };
    chip.onpointerup = ({ clientX, clientY }) => {
      const distances = (start?.places ?? []).map(({ x, y, width, height }) =>
        Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY),
      );
      this.move(axis, distances.indexOf(Math.min(...distances)), rank);
    };
    chip.onlostpointercapture = () => {
      [start, chip.style.translate] = [undefined, ""];
    };
    chip.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      event.stopPropagation();
      const from = this.wanted ?? axis; // It may already be on its way elsewhere.
      this.move(from, from + step, rank);
    };
    return chip;
  }
}
