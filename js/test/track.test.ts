import { expect, test } from "vitest";
import { Side } from "../src/geometry";
import { Track } from "../src/track";

test("a view far along a huge side is exact, and a zoom keeps its anchor", () => {
  const track = new Track(new Side([2n ** 64n - 1n]), 32, 640);
  const far = 2n ** 63n + 12345n;
  track.centre(far);
  expect([track.at(320), track.at(320 + 32)]).toEqual([far, far + 1n]);
  track.zoom(0.5, 320);
  expect(track.at(320)).toBe(far);
});

test("a pan stops at both ends", () => {
  const track = new Track(new Side([100n]), 10, 200);
  track.pan(1e6);
  expect(track.window).toEqual([80n, 99n]);
  track.pan(-1e6);
  expect(track.window).toEqual([0n, 19n]);
});

test("a strided box covers its cells in each facet, and not the gaps", () => {
  const track = new Track(new Side([3n, 4n]), 10, 200);
  const intervals = track.intervals([
    [1n, 2n, 1n],
    [1n, 2n, 2n],
  ]);
  expect(intervals).toEqual([60, 80, 110, 130].map((start) => [start, start + 10]));
});
