/** Reads a typed index or address. */

import { floorDiv } from "./integers";
import type { Spot, Tensor } from "./tensor";

const NUMBER = /^[+-]?(0x[\da-f]+|\d+)$/i;

const parse = (word: string) => BigInt(word.replace(/^[+-]/, "")) * (word[0] === "-" ? -1n : 1n);

/**
 * "1, 2" and "x[1, 2]" are indices, and "@17" is an address. So is "17", unless the rank is 1.
 * A string says why the text names no cell.
 */
export function findSpot(text: string, tensor: Tensor, bytes: boolean): Spot | string {
  const { lengths } = tensor.plan;
  const typed = text.normalize("NFKC").replaceAll("−", "-").replaceAll("_", "").trim();
  const inner = typed.replace(/^@|^[^[(]*[[(]|[\])]$/g, "");
  const words = inner.split(/[\s,;]+/).filter(Boolean);
  const wrong = words.find((word) => !NUMBER.test(word));
  if (wrong) return `"${wrong.slice(0, 20)}" is not a whole number.`;

  const bare = inner === typed && words.length === 1 && lengths.length !== 1;
  if (bare || typed[0] === "@") {
    const digits = /^@\s*\d{1,3}(,\d{3})+$/.test(typed) ? [words.join("")] : words;
    if (digits.length !== 1) return "An address is one number, such as @17.";
    const given = parse(digits[0]);
    const spot = tensor.spotAt(bytes ? floorDiv(given, BigInt(tensor.data.cellBytes)) : given);
    const inside = given >= 0n && !tensor.isOutside(spot.address, 1n);
    return inside || spot.index ? spot : `Address ${given} is outside the buffer.`;
  }
  if (words.length !== lengths.length) {
    return `An index here has ${lengths.length} entries, not ${words.length}. For an address, type @17.`;
  }
  const index = words.map(parse);
  const axis = index.findIndex((value, at) => value < -lengths[at] || value >= lengths[at]);
  if (axis >= 0)
    return `${index[axis]} is outside axis ${axis}, which has length ${lengths[axis]}.`;
  return tensor.spotOf(index.map((value, at) => (value < 0n ? value + lengths[at] : value)));
}
