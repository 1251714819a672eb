/** The spaces of a trace, earliest first, and what is joined to what across them. */

import { type Box, MAX_BOXES, type Selection, wholeBox } from "../boxes";
import type { NodeData } from "../scene";
import { follow, type Piece, readPiece, TooScattered } from "./relation";

/** By node. */
export type Reached = Map<number, Selection>;

export class Flow {
  private readonly pieces: [source: number, piece: Piece][][];

  constructor(readonly nodes: NodeData[]) {
    this.pieces = nodes.map(({ pieces }) => pieces.map(([from, data]) => [from, readPiece(data)]));
  }

  /** All that these elements come from, back to the node `earliest`. */
  sources(node: number, boxes: Box[], earliest = 0): Reached {
    const reached: Reached = new Map([[node, { boxes, exact: true }]]);
    for (let at = node; at > earliest; at--) {
      for (const [source, piece] of reached.has(at) ? this.pieces[at] : []) {
        this.carry(reached, piece, at, source);
      }
    }
    return reached;
  }

  /** Their sources, and all that is made from them or from the same elements at an earlier step. */
  joined(node: number, boxes: Box[]): Reached {
    const sources = this.sources(node, boxes);
    const contributors = new Set<number>();
    for (let at = node; at >= 0; at--) {
      if (!sources.has(at) || !(this.nodes[at].computed || contributors.has(at))) continue;
      for (const [source] of this.pieces[at]) contributors.add(source);
    }
    const same = [...sources].filter(([at, { exact }]) => exact && !contributors.has(at));
    const later: Reached = new Map(same);
    for (const [at, pieces] of this.pieces.entries()) {
      for (const [source, piece] of pieces)
        if (later.has(source)) this.carry(later, piece, source, at);
    }
    for (const [at, selection] of sources) this.add(later, at, selection);
    return later;
  }

  private carry(reached: Reached, piece: Piece, from: number, to: number): void {
    const { boxes, exact } = reached.get(from) as Selection;
    try {
      const found = boxes.flatMap((box) => follow(piece, box, to > from));
      if (found.length) this.add(reached, to, { boxes: found, exact: exact && !piece.opaque });
    } catch (error) {
      if (!(error instanceof TooScattered)) throw error;
      reached.set(to, this.unknown(to));
    }
  }

  private add(reached: Reached, node: number, more: Selection): void {
    const had = reached.get(node) ?? { boxes: [], exact: true };
    const boxes = [
      ...new Map([...had.boxes, ...more.boxes].map((box) => [`${box}`, box])).values(),
    ];
    const exact = had.exact && more.exact;
    reached.set(node, boxes.length > MAX_BOXES ? this.unknown(node) : { boxes, exact });
  }

  private unknown(node: number): Selection {
    return { boxes: [wholeBox(this.nodes[node].lengths.map(BigInt))], exact: false };
  }
}
