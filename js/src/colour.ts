/** The colour ramp. `shapeviz/scene/colour.py` is the twin. */

import themes from "../../shapeviz/scene/theme.json";
import type { RampData } from "./scene";

export const HUES = 128;
export const SHADES = 32;
export const HALF = 0.500001;
/** Dark in both themes, to stand apart from the palette. */
export const DANGER = themes.light.tones.bad[0];
const LONE_SHADE = 18;

export interface Ramp {
  base: bigint;
  run: bigint;
  perRun: number;
  perPlace: number;
  firstShade: number;
}

function encode(linear: number): number {
  const value = Math.min(1, Math.max(0, linear));
  return Math.round(255 * (value < 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055));
}

/** Pixels for ImageData, at `hue * SHADES + shade`, evenly spaced in OKLCH. */
export const PALETTE = new Uint32Array(HUES * SHADES).map((_, entry) => {
  const angle = ((25 + (275 * Math.floor(entry / SHADES)) / (HUES - 1)) * Math.PI) / 180;
  const depth = (entry % SHADES) / (SHADES - 1);
  const light = 0.915 - 0.17 * depth;
  const a = (0.045 + 0.08 * depth) * Math.cos(angle);
  const b = (0.045 + 0.08 * depth) * Math.sin(angle);
  const l = (light + 0.3963377774 * a + 0.2158037573 * b) ** 3;
  const m = (light - 0.1055613458 * a - 0.0638541728 * b) ** 3;
  const s = (light - 0.0894841775 * a - 1.291485548 * b) ** 3;
  return (
    encode(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) |
    (encode(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8) |
    (encode(-0.0041960863 * l - 0.7034186147 * m + 1.707614701 * s) << 16) |
    (255 << 24)
  );
});

const swapEnds = (rgb: number) => ((rgb & 255) << 16) | (rgb & 0xff00) | ((rgb >> 16) & 255);

export const toPixel = (hex: string) => swapEnds(Number.parseInt(hex.slice(1), 16)) | (255 << 24);
export const toHex = (pixel: number) => `#${swapEnds(pixel).toString(16).padStart(6, "0")}`;

export function readRamp(data: RampData): Ramp {
  const shades = Number(data.shades);
  return {
    base: BigInt(data.base),
    run: BigInt(data.run),
    perRun: (HUES - 1) / Math.max(Number(data.runs) - 1, 1),
    perPlace: shades > 1 ? (SHADES - 1) / (shades - 1) : 0,
    firstShade: shades > 1 ? 0 : LONE_SHADE,
  };
}

/** The colour of the element that starts at an address. */
export function colourOf(ramp: Ramp, address: bigint): string {
  const hue = Math.floor(Number((address - ramp.base) / ramp.run) * ramp.perRun + HALF);
  const place = Number((address - ramp.base) % ramp.run);
  return toHex(PALETTE[hue * SHADES + Math.floor(place * ramp.perPlace + ramp.firstShade + HALF)]);
}
