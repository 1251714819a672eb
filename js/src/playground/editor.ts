/** The box for the expression, with completion and the error shown where it is. */

import { element } from "../dom";

const MOST_OFFERS = 8;

export interface Status {
  error: string;
  span: [number, number] | null;
  /** The expression that the status is about. */
  text: string;
  undoable: boolean;
}

export class Editor {
  readonly root: HTMLElement;
  /** The names that may follow each prefix. "" is for a bare name, and "." for an array. */
  completions: Record<string, string[]> = {};
  private readonly box = element("textarea", "sv-expression", {
    ariaLabel: "Expression",
    rows: 1,
    spellcheck: false,
  });
  private readonly offers = element("div", "sv-offers", {
    role: "listbox",
    ariaLabel: "Completions",
  });
  private readonly problem = element("div", "sv-problem", { role: "alert" });
  private offered: string[] = [];
  private chosen = 0;

  constructor(private readonly edit: (text: string) => void) {
    const { box } = this;
    box.oninput = () => {
      this.edit(box.value);
      this.offer();
    };
    box.onblur = box.onpointerdown = () => this.list([]);
    box.onkeydown = (event) => {
      const count = this.offered.length;
      if (!count || event.shiftKey || event.ctrlKey || event.metaKey) return;
      if (event.key === "Tab" || event.key === "Enter") this.accept(this.offered[this.chosen]);
      else if (event.key === "ArrowDown") this.list(this.offered, (this.chosen + 1) % count);
      else if (event.key === "ArrowUp") this.list(this.offered, (this.chosen + count - 1) % count);
      else if (event.key === "Escape") this.list([]);
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
    this.root = element("div", "sv-editor", {}, box, this.offers, this.problem);
  }

  set text(text: string) {
    if (this.box.value !== text) this.box.value = text;
    this.box.rows = Math.min(8, text.split("\n").length);
  }

  /** An answer to an earlier text says nothing about this one. */
  report({ error, span, text }: Status): void {
    if (text !== this.box.value) return;
    this.box.ariaInvalid = `${Boolean(error && span)}`;
    this.problem.replaceChildren(error);
    if (!span) return;
    const letters = [...text.trim()];
    const part = (from: number, to: number) => letters.slice(Math.max(0, from), to).join("");
    const [start, stop] = span;
    const marked = element("mark", "", {}, part(start, stop) || " ");
    this.problem.prepend(
      element("code", "", {}, part(start - 40, start), marked, part(stop, stop + 40)),
    );
  }

  /** What stands before the caret: an owner and its dot, if any, and the start of a name. */
  private get typed(): { owner?: string; start: string } {
    const before = this.box.value.slice(0, this.box.selectionStart);
    const [, owner, start] = /(?:(\w*)\.)?([A-Za-z_]\w*|)$/.exec(
      before.slice(-80),
    ) as RegExpExecArray;
    return { owner, start };
  }

  private offer(): void {
    const { owner, start } = this.typed;
    const { completions } = this;
    const prefix =
      owner === undefined ? "" : owner && Object.hasOwn(completions, owner) ? owner : ".";
    const names =
      (prefix || start) && !/^\d+$/.test(owner ?? "") ? (completions[prefix] ?? []) : [];
    const matches = names.includes(start) ? [] : names.filter((name) => name.startsWith(start));
    this.list(matches.slice(0, MOST_OFFERS));
  }

  private list(names: string[], chosen = 0): void {
    [this.offered, this.chosen] = [names, chosen];
    const options = names.map((name, at) => {
      const option = element("div", "", { role: "option", ariaSelected: `${at === chosen}` }, name);
      option.onpointerdown = (event) => {
        event.preventDefault();
        this.accept(name);
      };
      return option;
    });
    this.offers.replaceChildren(...options);
  }

  private accept(name: string): void {
    const { box } = this;
    box.setRangeText(name, box.selectionStart - this.typed.start.length, box.selectionStart, "end");
    this.list([]);
    this.edit(box.value);
  }
}
