// Positions the seeds in a cup or hand: in concentric rings, which are easy to count, or in a spiral from 20 seeds.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPACING = 21;

// Indexed by seed count: the number of seeds in each ring, innermost first.
const RING_SIZES = [
  [], [1], [2], [3], [4], [5], [1, 5], [1, 6], [1, 7], [1, 8], [2, 8], [3, 8], [3, 9], [4, 9], [4, 10],
  [5, 10], [5, 11], [1, 5, 11], [1, 6, 11], [1, 6, 12],
];

function computeRingPoints(count) {
  let radius = -Infinity;
  return RING_SIZES[count].flatMap((ringSize, ringIndex) => {
    const chord = ringSize === 1 ? 0 : SPACING / 2 / Math.sin(Math.PI / ringSize);
    radius = Math.max(chord, radius + SPACING * 0.9);
    return Array.from({ length: ringSize }, (_, index) => [radius, ringIndex + (2 * Math.PI * index) / ringSize]);
  });
}

const computeSpiralPoints = (count) =>
  Array.from({ length: count }, (_, index) => [SPACING * 0.58 * Math.sqrt(index + 0.5), index * GOLDEN_ANGLE]);

/** The [x, y] offsets of `count` seeds in an ellipse with the given radii, and the scale at which they fit. */
export function computeSeedLayout(count, [radiusX, radiusY], { forceSpiral = false } = {}) {
  const polarPoints = forceSpiral || count >= RING_SIZES.length ? computeSpiralPoints(count) : computeRingPoints(count);
  const outerRadius = Math.max(0, ...polarPoints.map(([radius]) => radius)) + SPACING * 0.62;
  const meanRadius = Math.sqrt(radiusX * radiusY);
  const scale = Math.min(1, meanRadius / outerRadius);
  const offsets = polarPoints.map(([radius, angle]) => [
    (radius * Math.cos(angle) * scale * radiusX) / meanRadius,
    (radius * Math.sin(angle) * scale * radiusY) / meanRadius,
  ]);
  return { offsets, scale };
}
