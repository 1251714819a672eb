/** Writes out what is pointed at or selected: the index, and the sum that gives its address. */

import { countOf, rangeText } from "./boxes";
import { abs } from "./integers";
import type { Span } from "./scene";
import type { State } from "./state";
import type { Spot, Tensor } from "./tensor";

const NEWLINE: Span = { text: "\n" };
const grouped = (count: bigint) => count.toLocaleString("en");

/** Nothing if there is nothing to say, so that the scene's own text stays. */
export function readout(state: State): Span[] | undefined {
  const { axis, spot, subject, selection, message, options } = state;
  if (message) return [{ text: message }];
  if (axis) return [{ text: axis[0].data.axes[axis[1]].hint }];
  if (spot) return spotText(spot, options.bytes);
  if (!subject || !selection.boxes.length) return;
  const { boxes, exact } = selection;
  const count = grouped(countOf(boxes));
  const more = boxes.length > 1 ? ` and ${boxes.length - 1} more` : "";
  const text = exact
    ? `${count} elements selected`
    : `a bounding box of ${count} elements: the exact set is too scattered to hold`;
  return [...subscript(subject, boxes[0].map(rangeText)), { text: more }, NEWLINE, { text }];
}

function subscript({ data }: Tensor, parts: string[]): Span[] {
  const spans = parts.flatMap((text, axis) => [
    { text: axis ? ", " : "" },
    { text, colour: data.axes[axis].colour },
  ]);
  const all = [{ text: `${data.name}[${parts.length ? "" : "()"}` }, ...spans, { text: "]" }];
  return all.map((span) => ({ ...span, bold: true }));
}

function spotText({ tensor, address, index, partners }: Spot, bytes: boolean): Span[] {
  const { cellBytes, axes } = tensor.data;
  const size = BigInt(cellBytes);
  const inBytes = bytes || tensor.width > 1n;
  const unit = bytes ? size : 1n;
  if (!index) {
    const place = inBytes ? `byte ${address * unit}` : `address ${address}`;
    const text = partners.complete ? "a gap: no index lands here" : "unknown: the search gave up";
    return [{ text: place, bold: true }, NEWLINE, { text }];
  }

  if (tensor.data.imagined) return subscript(tensor, index.map(String));
  const sum: Span[] = tensor.offset ? [{ text: `${tensor.offset * unit}` }] : [];
  for (const [axis, value] of index.entries()) {
    const stride = tensor.strides[axis];
    if (sum.length || stride < 0n)
      sum.push({ text: stride >= 0n ? " + " : sum.length ? " − " : "−" });
    sum.push({ text: `${value}×${abs(stride) * unit}`, colour: axes[axis].colour });
  }
  const start = tensor.address(index);
  const [first, last] = [start * size, (start + tensor.width) * size - 1n];
  const span =
    first === last ? `byte ${first}` : `bytes ${first}${first < 0n ? " to " : "–"}${last}`;
  const total = inBytes ? span : `address ${start} = ${span}`;
  const spans = [...subscript(tensor, index.map(String)), NEWLINE, ...sum];
  spans.push({ text: `${sum.length ? " = " : ""}${total}` });
  if (tensor.isOutside(start)) spans.push(NEWLINE, { text: "outside the buffer", badge: "bad" });

  const count = countOf(partners.boxes);
  if (!partners.complete) {
    const text = `at least ${grouped(count || 1n)} land here; the dashed box bounds them`;
    spans.push(NEWLINE, { text });
  } else if (count > 1n) {
    const list = partners.boxes.slice(0, 3).map((box) => `[${box.map(rangeText).join(", ")}]`);
    const rest = partners.boxes.length > 3 ? " …" : "";
    spans.push(NEWLINE, { text: `${grouped(count)} indices land here: ${list.join(" ")}${rest}` });
  }
  return spans;
}
