/** Pointer, wheel and keys on a grid. What it does not use is left to the notebook. */

import { corner, NOTHING, type Selection } from "./boxes";
import type { GridView } from "./gridView";
import { clamp, floor, max } from "./integers";
import type { Cell, Pair } from "./space";
import type { State } from "./state";
import type { Spot } from "./tensor";

const ARROWS: Record<string, [direction: 0 | 1, sign: bigint]> = {
  ArrowLeft: [0, -1n],
  ArrowRight: [0, 1n],
  ArrowUp: [1, -1n],
  ArrowDown: [1, 1n],
};
const ZOOMS: Record<string, number> = { "+": 2, "=": 2, "-": 0.5, "0": 0 };

/** `reveal` brings a spot into view in every grid. */
export function listen(view: GridView, reveal: (spot: Spot) => void): void {
  listenToPointer(view, reveal);
  listenToKeys(view, reveal);
}

function pick({ space, state }: GridView, cell: Cell, reveal: (spot: Spot) => void): void {
  const spot = space.spotAt(cell);
  state.commit(space.tensor, spot ? space.selectBetween(cell, cell) : NOTHING, spot);
  if (spot) reveal(spot);
}

function listenToPointer(view: GridView, reveal: (spot: Spot) => void): void {
  const { surface, space, state } = view;
  let drag: { last: Pair<number>; from?: Cell; moved: boolean; pans: boolean } | undefined;

  /** What was selected before a click, for a double click to put back. */
  let before: Parameters<State["commit"]> | undefined;

  function pointOf(event: MouseEvent): Pair<number> {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left - view.corner[0], event.clientY - top - view.corner[1]];
  }

  function nearestCell(point: Pair<number>): Cell | undefined {
    return view.tracks?.map((track, d) => clamp(track.at(point[d]), ...track.window)) as Cell;
  }

  function cellAt(point: Pair<number>): Cell | undefined {
    const onCells = view.tracks?.every(
      (track, d) =>
        point[d] >= 0 &&
        point[d] < track.filled &&
        (track.scale < 3 || track.side.at(track.at(point[d]))),
    );
    const cell = onCells ? nearestCell(point) : undefined;
    return (cell && view.tracks && space.snap?.(cell, view.tracks)) ?? cell;
  }

  function pan(by: Pair<number>): void {
    for (const [direction, track] of view.tracks?.entries() ?? []) track.pan(by[direction]);
    view.moved();
  }

  surface.onpointerdown = (event) => {
    if (event.button > 1) return;
    const last = pointOf(event);
    const from = cellAt(last);
    const pans = !from || event.shiftKey || event.button === 1 || state.options.dragPans;
    drag = { last, from, moved: false, pans };
    surface.setPointerCapture(event.pointerId);
  };
  // Shift and a press would select the notebook's cells, and the middle button would scroll it.
  surface.onmousedown = (event) => {
    if (event.detail < 2) before = [state.subject ?? space.tensor, state.selection, state.pinned];
    if (!event.shiftKey && event.button !== 1) return;
    event.preventDefault();
    event.stopPropagation();
  };
  surface.onpointermove = (event) => {
    const point = pointOf(event);
    if (!drag) {
      const [cell, axis] = [cellAt(point), view.axisAt(point)];
      state.point(cell && space.spotAt(cell), axis === undefined ? axis : [space.tensor, axis]);
      return;
    }
    const by: Pair<number> = [drag.last[0] - point[0], drag.last[1] - point[1]];
    if (!drag.moved && Math.hypot(...by) < 4) return;
    [drag.last, drag.moved, state.hover] = [point, true, undefined];
    const to = nearestCell(point);
    if (drag.pans) pan(by);
    else if (drag.from && to) state.select(space.tensor, space.selectBetween(drag.from, to));
  };
  surface.onpointerup = () => {
    if (drag?.moved) {
      if (!drag.pans) state.commit(space.tensor, state.selection);
    } else if (drag?.from) pick(view, drag.from, reveal);
    else if (drag && Math.min(...drag.last) >= 0) state.commit(space.tensor, NOTHING);
    drag = undefined;
  };
  surface.onpointercancel = () => {
    if (drag?.moved && !drag.pans) state.commit(space.tensor, state.selection);
    drag = undefined;
  };
  surface.onpointerleave = () => state.point();
  surface.ondblclick = (event) => {
    if (before) state.commit(...before);
    view.zoomBy(event.shiftKey ? 0.25 : 4, pointOf(event));
  };
  surface.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      view.zoomBy(2 ** Math.max(-1, Math.min(1, -pixels / 100)), pointOf(event));
    },
    { passive: false },
  );
}

function listenToKeys(view: GridView, reveal: (spot: Spot) => void): void {
  const { surface, space, state } = view;
  /** Where a range that Shift is extending began. Any other selection ends it. */
  let anchor: { cell: Cell; selection: Selection } | undefined;

  function cursor(): Cell | undefined {
    const [box] = state.subject === space.tensor ? state.selection.boxes : [];
    const spot = state.spot ?? (box && space.tensor.spotOf(corner(box)));
    return spot?.tensor === space.tensor ? space.cellOf(spot) : undefined;
  }

  /** One cell on, over any gap. While cells are tiny, a step is as many as can be seen to move. */
  function step(cell: Cell, [direction, sign]: [0 | 1, bigint]): Cell {
    const side = space.sides[direction];
    const stride = max(1n, floor(4 / (view.tracks?.[direction].scale ?? 4)));
    let position = cell[direction];
    for (let reach = stride; position === cell[direction] && reach < 2n * side.span; reach *= 2n) {
      position = side.position(side.nearest(max(0n, cell[direction] + sign * reach)));
    }
    return cell.with(direction, position) as Cell;
  }

  function moveTo(cell: Cell, from: Cell | undefined, extend: boolean): void {
    const spot = space.spotAt(cell);
    if (!spot) return;
    const start = anchor?.selection === state.selection ? anchor.cell : (from ?? cell);
    anchor = extend ? { cell: start, selection: space.selectBetween(start, cell) } : undefined;
    if (anchor) state.commit(space.tensor, anchor.selection);
    state.point(spot);
    reveal(spot);
  }

  function handle({ key, shiftKey }: KeyboardEvent): boolean {
    const at = cursor();
    if (key in ARROWS) {
      const start = view.tracks?.map((track) => track.window[0]) as Cell;
      moveTo(at ? step(at, ARROWS[key]) : start, at, shiftKey);
    } else if (key === "Home" || key === "End") {
      moveTo(space.ends[key === "End" ? 1 : 0], at, shiftKey);
    } else if (key in ZOOMS) view.zoomBy(ZOOMS[key]);
    else if (key === "Enter" && !shiftKey && at) pick(view, at, reveal);
    else if (key === "Escape" && (state.pinned || state.selection.boxes.length)) {
      state.commit(space.tensor, NOTHING);
    } else return false;
    return true;
  }

  surface.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !handle(event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  surface.onblur = () => state.point();
}
