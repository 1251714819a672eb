/** What following elements adds to a figure: linked highlights, inherited colours and a player. */

import { boxBetween, rangeText } from "../boxes";
import { element, spanElement } from "../dom";
import type { Extend } from "../mount";
import type { IndexGrid } from "../scene";
import { Flow } from "./flow";
import css from "./flow.css";
import { Player } from "./player";
import { Tinter } from "./tint";
import { TintedSpace } from "./tintedSpace";

const LEAD = 76;

export const extend: Extend = (scene, tensors, state) => {
  const nodes = scene.flow ?? [];
  const [flow, tinter] = [new Flow(nodes), new Tinter(nodes)];
  const grids = new Map<number, IndexGrid>();

  state.follow = (tensor, boxes) => {
    const reached = flow.joined(tensor.data.node as number, boxes);
    return new Map(
      tensors.flatMap((each) => {
        const selection = reached.get(each.data.node as number);
        return selection ? [[each, selection]] : [];
      }),
    );
  };

  return {
    css,

    space(grid) {
      grids.set(grid.tensor, grid);
      return grid.tinted ? new TintedSpace(tensors, grid, state.options, nodes, tinter) : undefined;
    },

    remark({ tensor, index }) {
      const node = tensor.data.node as number;
      if (!index || nodes[node].name || !nodes.some(({ name }) => name)) return [];
      const reached = [...flow.sources(node, [boxBetween(index, index)])].sort(([a], [b]) => a - b);
      const parts = reached.flatMap(([at, { boxes, exact }]) => {
        const { name } = nodes[at];
        if (!name) return [];
        if (!exact) return [`unknown elements of ${name}`];
        const shown = boxes.slice(0, 2).map((box) => `${name}[${box.map(rangeText).join(", ")}]`);
        return boxes.length > 2 ? [...shown, `more of ${name}`] : shown;
      });
      return [{ text: `\nfrom ${parts.join(" and ") || "no input"}` }];
    },

    attach(root, panels) {
      root.classList.add("sv-flow");
      for (const [at, { lead, width }] of scene.panels.entries()) {
        if (!lead) continue;
        const arrow = element("div", `sv-arrow sv-${lead.badge}`, { ariaHidden: "true" }, "→");
        panels[at].prepend(element("div", "sv-lead", {}, spanElement(lead, false), arrow));
        panels[at].style.flexBasis = `${width + LEAD}px`;
      }
      if (!scene.moves?.length) return () => {};
      const player = new Player(scene.moves, { tensors, grids, flow, tinter }, panels);
      panels[0].append(player.bar, player.stage);
      return () => player.layOut();
    },
  };
};
