/** What the page around a figure looks like, and news of changes that no element is told of. */

import themes from "../../shapeviz/scene/theme.json";

export type Theme = typeof themes.light;

/** Judge by the nearest opaque background, which works in any host; else by the text's colour. */
export function themeAround(start: Element): Theme {
  const isDark = (colour: string) => {
    const [r, g, b] = (colour.match(/[\d.]+/g) ?? []).map(Number);
    return 0.3 * r + 0.59 * g + 0.11 * b < 128;
  };
  for (let at: Element | null = start; at; ) {
    const paper = getComputedStyle(at).backgroundColor;
    if (paper.startsWith("rgb(")) return { ...(isDark(paper) ? themes.dark : themes.light), paper };
    at = at.parentElement ?? (at.getRootNode() as ShadowRoot).host;
  }
  const { color } = getComputedStyle(start);
  return !color || isDark(color) ? themes.light : themes.dark;
}

/** Set the variables that the style sheets use. */
export function applyTheme({ style }: HTMLElement, theme: Theme): void {
  const set = (name: string, value: string) => style.setProperty(`--sv-${name}`, value);
  for (const name of ["paper", "ink", "muted", "line"] as const) set(name, theme[name]);
  for (const [at, colour] of theme.axes.entries()) set(`axis${at}`, colour);
  for (const [tone, [ink, fill]] of Object.entries(theme.tones)) {
    set(tone, ink);
    set(`${tone}-fill`, fill);
  }
  style.colorScheme = theme.scheme;
}

/** Callbacks held weakly: an HTML output is never told that it was removed. */
export class Listeners {
  private readonly held = new Set<WeakRef<() => void>>();

  /** The caller keeps `listener` alive for as long as it should be called. */
  add(listener: () => void): void {
    this.held.add(new WeakRef(listener));
  }

  call = (): void => {
    for (const reference of this.held) {
      const listener = reference.deref();
      if (listener) listener();
      else this.held.delete(reference);
    }
  };
}

let hostListeners: Listeners | undefined;

/** Call `listener` when the theme or the pixel ratio may have changed. */
export function watchHost(listener: () => void): void {
  if (!hostListeners) {
    hostListeners = new Listeners();
    const { call } = hostListeners;
    const observer = new MutationObserver(call);
    observer.observe(document.documentElement, { attributes: true });
    observer.observe(document.body, { attributes: true });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", call);
    const watchRatio = () => {
      const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      query.addEventListener("change", watchRatio, { once: true });
      call();
    };
    watchRatio();
  }
  hostListeners.add(listener);
}
