import { textProfile } from '../../../../test/support/text-profile';
import { writeSvg } from './svg';

const svgOf = (profile, options = {}) => [...writeSvg(profile, options)].join('');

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

test('a comparison has room for both sides, and colours a parent that grew', () => {
  const baseline = textProfile('p;old 500', 'q 500');
  const boxes = boxesOf(svgOf(textProfile('p;new 1500', 'q 500'), { baseline }));
  expect(boxes.slice(1)).toEqual([
    ['new (0.0% → 75.0%)', 'appeared', 512],
    ['old (50.0% → 0.0%)', 'vanished', 341],
    ['p (50.0% → 75.0%)', 'grew-much', 854],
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

test('a stack 30,000 deep is drawn whole', () => {
  expect(boxesOf(svgOf(textProfile(`${Array(30_000).fill('f').join(';')} 1`)))).toHaveLength(
    30_001,
  );
});
