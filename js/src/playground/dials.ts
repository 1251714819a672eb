/** A labelled row of whole numbers, each with a slider and a box. */

import { element } from "../dom";
import type { Big } from "../scene";

interface Dial {
  root: HTMLElement;
  slider: HTMLInputElement;
  box: HTMLInputElement;
}

export class Dials {
  readonly root: HTMLElement;
  private readonly holder = element("span", "sv-dials");
  private dials: Dial[] = [];
  private values: Big[] = [];

  /** `name` gives the accessible name of the dial at a place. */
  constructor(
    title: string,
    private readonly name: (at: number) => string,
    private readonly edit: (values: Big[]) => void,
    ...extras: HTMLElement[]
  ) {
    this.root = element(
      "div",
      "sv-row",
      {},
      element("span", "", {}, title),
      this.holder,
      ...extras,
    );
  }

  /** A slider's ends stay put while it is held, and else make room for its value. */
  show(values: Big[], low: number, high: number): void {
    this.values = values;
    if (values.length !== this.dials.length) {
      this.dials = values.map((_, at) => this.build(at));
      this.holder.replaceChildren(...this.dials.map(({ root }) => root));
    }
    for (const [at, { slider, box }] of this.dials.entries()) {
      const value = Number(values[at]);
      if (!slider.matches(":active")) {
        [slider.min, slider.max] = [`${Math.min(low, value)}`, `${Math.max(high, value)}`];
      }
      slider.value = `${values[at]}`;
      if (Number(box.value) !== value || !box.value) box.value = `${values[at]}`;
    }
  }

  private build(at: number): Dial {
    const ariaLabel = this.name(at);
    const slider = element("input", "", { type: "range", ariaLabel });
    const box = element("input", "", { type: "number", ariaLabel });
    for (const input of [slider, box]) {
      input.oninput = () => {
        const { value } = input;
        if (!/^-?\d+$/.test(value)) return;
        this.edit(
          this.values.with(at, Number.isSafeInteger(Number(value)) ? Number(value) : value),
        );
      };
    }
    return { root: element("span", "", {}, slider, box), slider, box };
  }
}
