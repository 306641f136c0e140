/** Bare points have no surface, so each becomes a small solid that can be lit and cast a shadow. */
import type { Bundle } from "./files.js";

const MOST_BEADS = 150_000;
const PROBES = 64;
const CORNERS = [1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1];
const FACES = [0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5];

/** The usual distance to the fourth nearest point, at which beads close a surface. */
function spacingOf(positions: Float32Array, kept: number[]): number {
  const gaps = Array.from({ length: PROBES }, (_, probe) => {
    const from = 3 * kept[Math.floor((probe * kept.length) / PROBES)];
    const nearest: number[] = [];
    for (const index of kept) {
      const squared = (positions[3 * index] - positions[from]) ** 2 + (positions[3 * index + 1] - positions[from + 1]) ** 2 + (positions[3 * index + 2] - positions[from + 2]) ** 2;
      if (squared === 0 || squared >= (nearest[3] ?? Infinity)) continue;
      nearest[Math.min(nearest.length, 3)] = squared;
      nearest.sort((a, b) => a - b);
    }
    return Math.sqrt(nearest.at(-1) ?? 1);
  });
  return gaps.sort((a, b) => a - b)[PROBES / 2];
}

export function beads(positions: Float32Array, colors: number[], bundle: Bundle) {
  const count = positions.length / 3;
  const shown = Math.min(count, MOST_BEADS);
  const kept = Array.from({ length: shown }, (_, index) => Math.floor((index * count) / shown));
  bundle.points = { count, shown };
  const radius = spacingOf(positions, kept);
  const each = (value: (source: number, corner: number) => number) =>
    new Float32Array(shown * CORNERS.length).map((_, i) => value(3 * kept[Math.floor(i / CORNERS.length)] + (i % 3), CORNERS[i % CORNERS.length]));
  return {
    indices: new Uint32Array(shown * FACES.length).map((_, i) => (CORNERS.length / 3) * Math.floor(i / FACES.length) + FACES[i % FACES.length]),
    POSITION: each((source, corner) => positions[source] + radius * corner),
    NORMAL: each((_, corner) => corner),
    COLOR_0: colors.length > 0 ? each((source) => (colors[source] >= 0 ? colors[source] : 1)) : [],
  };
}
