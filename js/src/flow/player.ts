/** Play, step and scrub through the moves of a trace, on a stage that opens when first used. */

import themes from "../../../shapeviz/scene/theme.json";
import { button, element } from "../dom";
import { themeAround } from "../host";
import { MONO } from "../paint";
import type { Move } from "../scene";
import { type Cast, type Choreography, choreograph, STRIP, STRIP_TOPS } from "./choreography";

const STEP_TIME = 1800; // ms
const STOPS = 100; // of the scrubber, for each step
const HEIGHT = STRIP_TOPS[1] + STRIP + 18;

export class Player {
  readonly bar: HTMLElement;
  readonly stage: HTMLElement;
  private readonly canvas = element("canvas");
  private readonly caption = element("div", "sv-prose", { ariaLive: "polite" });
  private readonly scrubber: HTMLInputElement;
  private readonly toggle = button("▶ play", "Play", () => this.playOrPause());
  /** Step k runs from time k to time k + 1. */
  private time = 0;
  private goal = 0;
  private frame = 0;
  private playing = false;
  private plans: Choreography[] = [];
  private theme = themes.light;

  constructor(
    private readonly moves: Move[],
    private readonly cast: Cast,
    private readonly panels: HTMLElement[],
  ) {
    const max = `${moves.length * STOPS}`;
    this.scrubber = element("input", "", { type: "range", max, value: "0", ariaLabel: "Scrub" });
    this.scrubber.oninput = () => {
      this.time = this.scrubber.valueAsNumber / STOPS;
      this.runTo(this.time);
    };
    const back = button("◀", "Step back", () => this.runTo(Math.ceil(this.aim) - 1));
    const on = button("▶|", "Step forward", () => this.runTo(Math.floor(this.aim) + 1));
    this.bar = element("span", "sv-player", {}, back, this.toggle, on, this.scrubber);
    this.stage = element("div", "sv-stage", { hidden: true }, this.caption, this.canvas);
  }

  /** Size the stage for its width and theme, if it is open. */
  layOut(): void {
    const { canvas, stage } = this;
    if (stage.hidden) return;
    canvas.width = stage.clientWidth * devicePixelRatio;
    canvas.height = HEIGHT * devicePixelRatio;
    canvas.style.height = `${HEIGHT}px`;
    [this.plans, this.theme] = [[], themeAround(stage)];
    this.draw();
  }

  /** What a step counts from: where the steps already asked for will end. */
  private get aim(): number {
    return this.playing ? this.time : this.goal;
  }

  private playOrPause(): void {
    const paused = this.goal === this.time;
    if (paused && this.time === this.moves.length) this.time = 0;
    this.runTo(paused ? this.moves.length : this.time, true);
  }

  private runTo(goal: number, playing = false): void {
    cancelAnimationFrame(this.frame);
    [this.goal, this.playing] = [Math.max(0, Math.min(this.moves.length, goal)), playing];
    if (this.stage.hidden) {
      this.stage.hidden = false;
      this.layOut();
    }
    if (this.isCalm && !playing) this.time = this.goal;
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      const left = this.goal - this.time;
      const most =
        (Math.min(now - before, 100) / STEP_TIME) * (playing ? 1 : Math.max(1, Math.abs(left)));
      [this.time, before] = [
        Math.abs(left) <= most ? this.goal : this.time + Math.sign(left) * most,
        now,
      ];
      this.draw();
      if (this.time !== this.goal && this.stage.isConnected)
        this.frame = requestAnimationFrame(advance);
    };
    advance();
  }

  /** The reader has asked for less motion, so cells jump to their places. */
  private get isCalm(): boolean {
    return matchMedia("(prefers-reduced-motion: reduce)").matches;
  }

  private draw(): void {
    const { moves, time, theme } = this;
    const step = Math.max(0, Math.ceil(time) - 1);
    const linear = Math.max(0, Math.min(1, (time - step - 0.1) / 0.8));
    const done = this.isCalm ? Math.round(linear) : linear;
    this.plans[step] ??= choreograph(moves[step], this.cast, this.canvas.width / devicePixelRatio);
    const { sprites, strips, sampled } = this.plans[step];

    const { label, caption, panel } = moves[step];
    const said = `Step ${step + 1} of ${moves.length}, ${label}. ${caption}${sampled ? " These cells are a sample." : ""}`;
    if (this.caption.textContent !== said) this.caption.textContent = said;
    for (const [at, each] of this.panels.entries()) each.classList.toggle("sv-now", at === panel);
    const running = time !== this.goal;
    if (running !== (this.toggle.title === "Pause")) {
      this.toggle.textContent = running ? "❚❚ pause" : "▶ play";
      this.toggle.title = this.toggle.ariaLabel = running ? "Pause" : "Play";
    }
    this.scrubber.valueAsNumber = time * STOPS;

    const context = this.canvas.getContext("2d") as CanvasRenderingContext2D;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${MONO}`;
    for (const { rect, title } of strips) {
      context.fillStyle = theme.gap;
      context.fillRect(...rect);
      context.fillStyle = theme.muted;
      // Cells fly between the two rows, so the lower one has its title beneath it.
      context.fillText(title, rect[0], rect[1] + (rect[1] > STRIP_TOPS[0] ? STRIP + 13 : -6));
    }
    context.textAlign = "center";
    for (const { from, to, opacity, delay, fill, label } of sprites) {
      const alpha = opacity[0] + (opacity[1] - opacity[0]) * done;
      if (alpha <= 0) continue;
      // Cells set off one after another, so those that swap places do not meet halfway.
      const own = Math.max(0, Math.min(1, (done - 0.6 * delay) / 0.4));
      const eased = own * own * (3 - 2 * own);
      const [x, y, width, height] = from.map((value, at) => value + (to[at] - value) * eased);
      const inset = width > 6 && height > 6 ? 1 : 0;
      context.globalAlpha = alpha;
      context.fillStyle = fill ?? theme.gap;
      context.fillRect(x + inset, y + inset, width - 2 * inset, height - 2 * inset);
      if (height < 14 || width < label.length * 6.7 + 4) continue;
      context.fillStyle = themes.light.ink;
      context.fillText(label, x + width / 2, y + height / 2 + 4);
    }
  }
}
