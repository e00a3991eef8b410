import { textProfile } from '../../../../../test/support/text-profile';
import { writeSvg } from './picture';

const svgOf = (profile, options = {}) => [...writeSvg(profile, options)].join('');
const wordsOf = (svg) =>
  Array.from(svg.matchAll(/<text[^>]*>([^<]*)/g), ([, text]) => text).join(' ');

function sizeOf(svg) {
  const [width, height] = /width="(\d+)" height="(\d+)"/.exec(svg).slice(1).map(Number);
  return { width, height };
}

/** The class, first line of the tooltip and width of each box. */
function boxesOf(svg) {
  const pattern = /<g class="([^"]+)"><title>([^<\n]*)[^<]*<\/title><rect [^>]*width="([\d.]+)"/g;
  return [...svg.matchAll(pattern)]
    .map(([, swatch, title, width]) => [title, swatch, +width])
    .sort();
}

test('boxes are to scale and coloured by kind', () => {
  expect(boxesOf(svgOf(textProfile('main;a.lua:1 3', 'main;[gc] 1')))).toEqual([
    ['[gc] (1 sample, 25.0%)', 'vm-hot', 341],
    ['a.lua:1 (3 samples, 75.0%)', 'lua-hot', 1025],
    ['all (4 samples, 100.0%)', 'group', 1367],
    ['main (4 samples, 100.0%)', 'native', 1367],
  ]);
});

test('the legend names the kinds that are there', () => {
  const [legend] = /<g class="legend">.*?<\/g>/.exec(svgOf(textProfile('main;string.rep 1')));
  expect(legend).toMatch(/Builtin.*Native/);
  expect(legend).not.toMatch(/Lua|trace/);
});

test('a comparison has room for both sides, and tints a parent whose callees grew', () => {
  const baseline = textProfile('p;old 500', 'q 500');
  const boxes = boxesOf(svgOf(textProfile('p;new 1500', 'q 500'), { baseline }));
  expect(boxes.slice(1)).toEqual([
    ['new (0.0% → 75.0%)', 'appeared', 512],
    ['old (50.0% → 0.0%)', 'vanished', 341],
    ['p (50.0% → 75.0%)', 'grew-beneath', 854],
    ['q (50.0% → 25.0%)', 'shrank-much', 512],
  ]);
});

test('empty profiles say so, and an empty side gives no NaN', () => {
  const [empty, full] = [textProfile(), textProfile('f 1')];
  expect(svgOf(empty)).toContain('This profile is empty');
  expect(svgOf(empty, { baseline: empty })).toContain('Both profiles are empty');
  for (const absolute of [false, true]) {
    const pictures =
      svgOf(empty, { baseline: full, absolute }) + svgOf(full, { baseline: empty, absolute });
    expect(pictures).not.toMatch(/NaN|Infinity/);
    expect(pictures).toMatch(/Vanished: only[^]*Appeared: only/);
  }
});

test('inverted, a box has its callers beneath it', () => {
  const svg = svgOf(textProfile('main;a;leaf 3', 'main;leaf 1'), { inverted: true });
  expect(boxesOf(svg).map(([title]) => title)).toEqual([
    'a (3 samples, 75.0%)',
    'all (4 samples, 100.0%)',
    'leaf (4 samples, 100.0%)',
    'main (1 sample, 25.0%)',
    'main (3 samples, 75.0%)',
  ]);
  expect(wordsOf(svg)).toContain('Inverted');
});

test('the boxes fill the width that is asked for', () => {
  const svg = svgOf(textProfile('main 1'), { width: 600 });
  expect(sizeOf(svg).width).toBe(600);
  expect(boxesOf(svg).map(([, , width]) => width)).toEqual([567, 567]);
});

test.each([0, 299, 600.5, NaN, 1e6])('refuses a width of %d', (width) => {
  expect(() => svgOf(textProfile('main 1'), { width })).toThrow('from 300 to 30000');
});

describe('the height is bounded', () => {
  const deep = (depth) => textProfile(`${Array(depth).fill('f').join(';')} 1`, 'g 3');

  test.each([false, true])('by leaving out rows, and saying how many; inverted: %s', (inverted) => {
    const svg = svgOf(deep(30_000), { inverted });
    expect(sizeOf(svg).height).toBeLessThan(2100);
    expect(wordsOf(svg)).toContain(
      'The last 29,901 of the 30,001 rows are left out, beneath 25.0%',
    );
    expect(wordsOf(svg)).toContain('29,901 more rows, left out');
  });

  test('and a graph that just fits is whole', () => {
    expect(svgOf(deep(99))).not.toContain('left out');
    expect(svgOf(deep(100))).toContain('1 more row, left out');
  });

  test('with a thousand warnings, which crowd out no other notice', () => {
    const warnings = Array.from({ length: 1000 }, (_, n) => ({
      code: 'cut',
      source: `${n}.bin`,
      message: 'cut short '.repeat(500),
    }));
    const filters = [{ option: 'focus', value: 'f' }];
    const svg = svgOf({ ...textProfile('f 1'), warnings, filters });
    expect(sizeOf(svg).height).toBeLessThan(500);
    expect(wordsOf(svg)).toMatch(/Warning: 0.bin: cut.*Filtered by --focus f.*997 more warnings/);
  });
});
