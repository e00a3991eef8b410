import { inkOn, luminance, SWATCHES } from './palette';

// Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
const SIGHTS = {
  normal: [1, 0, 0, 0, 1, 0, 0, 0, 1],
  protanopia: [0.152, 1.053, -0.205, 0.115, 0.786, 0.099, -0.004, -0.048, 1.052],
  deuteranopia: [0.367, 0.861, -0.228, 0.28, 0.673, 0.047, -0.012, 0.043, 0.969],
  tritanopia: [1.256, -0.077, -0.179, -0.078, 0.931, 0.148, 0.005, 0.691, 0.304],
};
const TO_XYZ_OVER_WHITE = [0.434, 0.376, 0.19, 0.213, 0.715, 0.072, 0.018, 0.109, 0.873];

const times = (matrix, [a, b, c]) =>
  [0, 3, 6].map((row) => Math.max(0, matrix[row] * a + matrix[row + 1] * b + matrix[row + 2] * c));

function lab(colour, sight) {
  const linear = [1, 3, 5].map((at) => luminance(`#${colour.slice(at, at + 2).repeat(3)}`));
  const [x, y, z] = times(TO_XYZ_OVER_WHITE, times(sight, linear)).map(Math.cbrt);
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

const KINDS = ['lua', 'builtin', 'trace', 'native', 'vm'];
const SCALES = [
  KINDS,
  KINDS.map((kind) => `${kind}-hot`),
  ['appeared', 'grew-much', 'grew', 'steady', 'shrank', 'shrank-much', 'vanished'],
];

describe.each(['light', 'dark'])('in the %s theme', (theme) => {
  test.each(Object.keys(SIGHTS))('colours are far apart with %s vision', (name) => {
    const pairs = SCALES.flatMap((scale) =>
      scale.flatMap((first, index) => scale.slice(index + 1).map((second) => [first, second])),
    );
    const tooClose = pairs.flatMap((pair) => {
      const [a, b] = pair.map((swatch) => lab(SWATCHES[swatch][theme], SIGHTS[name]));
      const distance = Math.hypot(...a.map((value, axis) => value - b[axis]));
      // About 2 is the least that can be seen.
      return distance < 12 ? `${pair.join(' and ')}: ${distance.toFixed(1)}` : [];
    });
    expect(tooClose).toEqual([]);
  });

  test('every label has a contrast of 4.5 or more', () => {
    const faint = Object.keys(SWATCHES).filter((swatch) => {
      const fill = SWATCHES[swatch][theme];
      const levels = [fill, inkOn(fill)].map((colour) => luminance(colour) + 0.05);
      return Math.max(...levels) / Math.min(...levels) < 4.5;
    });
    expect(faint).toEqual([]);
  });
});
