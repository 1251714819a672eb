/** Small builders of elements. Text only ever becomes text nodes. */

import type { Span } from "./scene";

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  if (className) created.className = className;
  created.append(...children);
  return created;
}

export function button(text: string, title: string, onclick: () => void): HTMLButtonElement {
  return element("button", "", { type: "button", title, ariaLabel: title, onclick }, text);
}

export function menu(
  label: string,
  choices: string[],
  chosen: number,
  choose: (at: number) => void,
): HTMLSelectElement {
  const options = choices.map((choice) => element("option", "", {}, choice));
  const select = element("select", "", { ariaLabel: label, title: label }, ...options);
  select.selectedIndex = chosen;
  select.onchange = () => choose(select.selectedIndex);
  return select;
}

export const axisColour = (colour: number) => `var(--sv-axis${colour % 8})`;

export function spanElement(span: Span, bytes: boolean): HTMLElement {
  const { badge, tone, bold } = span;
  const className = badge ? `sv-badge sv-${badge}` : tone ? `sv-${tone}` : bold ? "sv-bold" : "";
  const created = element("span", className, {}, (bytes && span.bytes) || span.text);
  if (span.colour !== undefined) created.style.color = axisColour(span.colour);
  return created;
}
