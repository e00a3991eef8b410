// Recordings of different versions of a program, and of one version with different excerpts.
import { join } from 'node:path';
import { diffProfiles } from '@ljprof/profile';
import { output, run } from '../support/command';
import { ROOT, scratchFolder } from '../support/files';
import { excerpt, recordingsIn } from '../support/recordings';

// eslint-disable-next-line @typescript-eslint/no-require-imports
const { readProfiles } = require(ROOT);

const cwd = scratchFolder();
const { cpu, memory } = recordingsIn(cwd);
const read = (...names) => readProfiles(names.map((name) => join(cwd, name)));
const APP = 'app.lua';

/** Each function's or site's share before and after, in percent. */
async function shares(before, after) {
  const sides = await Promise.all([before, after].map((names) => read(...[names].flat())));
  return Object.fromEntries(
    diffProfiles(...sides).changes.map(({ name, before, after }) => [
      name,
      [before, after].map((share) => Math.round(100 * share)),
    ]),
  );
}

const price = ['function M.price(item)', '  return item.cost * rate(item) -- gross', 'end'];
const users = ["route('/users', function(req)", "  return list(req, 'users')", 'end)'];
const orders = ["route('/orders', function(req)", '  return total(req.cart)', 'end)'];
const old = [...price, ...users, ...orders];
const places = (samples, file = APP) =>
  Object.entries(samples).map(([first, count]) => [file, +first, +first + 1, count]);
const first = cpu('first', { [APP]: old }, places({ 1: 200, 4: 500, 7: 300 }));

describe('a comparison', () => {
  test('follows a function that grew and moved to where another began', async () => {
    const moved = [...users, ...price, ...orders];
    const second = cpu('moved', { [APP]: moved }, places({ 1: 500, 4: 400, 7: 300 }));
    expect(await shares(first, second)).toEqual({
      'M.price (app.lua:4)': [20, 33],
      'callback of route (app.lua:1)': [50, 42],
      'callback of route (app.lua:7)': [30, 25],
    });
  });

  test.each([
    ['whole files', (lines) => lines],
    ['a whole file and an excerpt', (lines) => excerpt(lines, [1, 99])],
  ])('sees no change in a comment above anonymous handlers: %s', (_, keep) => {
    const text = keep([...price, '-- The routes.', ...users, ...orders]);
    const second = cpu('comment', { [APP]: text }, places({ 1: 200, 5: 500, 8: 300 }));
    expect(run(['diff', first, second, '--fail-above', '0'], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('No share changed.'),
    });
  });

  test('tells handlers apart by their code where the excerpts differ', async () => {
    const shifted = ['', '', '', ...old];
    const before = cpu('a', { [APP]: excerpt(old, [4, 9]) }, places({ 4: 500, 7: 500 }));
    const after = cpu('b', { [APP]: excerpt(shifted, [4, 9]) }, places({ 4: 500, 7: 500 }));
    expect(await shares(before, after)).toEqual({
      'M.price (app.lua:4)': [0, 50],
      'callback of route (app.lua:7)': [50, 50],
      'callback of route (app.lua#old:7)': [50, 0],
    });
  });

  test('keeps the order of handlers that differ only in literals', async () => {
    const twins = ['a', 'b'].map((name) => `route('${name}', function() work('${name}') end)`);
    const recorded = (name, above) =>
      cpu(name, { [APP]: excerpt([...above, ...twins], [1, 3]) }, [
        [APP, above.length + 1, above.length + 1, 900],
        [APP, above.length + 2, above.length + 2, 100],
      ]);
    expect(await shares(recorded('a', []), recorded('b', ['-- Routes.']))).toEqual({
      'callback of route (app.lua:2)': [90, 90],
      'callback of route (app.lua:3)': [10, 10],
    });
  });

  test('follows a handler that was edited, and a function that was renamed', async () => {
    const edited = [
      ...['', 'function M.gross(item)', ...price.slice(1)],
      ...[users[0], '  audit(req)', ...users.slice(1)],
      ...orders,
    ];
    const second = cpu('edited', { [APP]: edited }, places({ 2: 200, 5: 500, 9: 300 }));
    expect(Object.values(await shares(first, second)).sort()).toEqual([
      [20, 20],
      [30, 30],
      [50, 50],
    ]);
  });

  test('follows the sites of a memory profile line by line', async () => {
    const make = ['function M.make(n)', '  local a = {n}', '  local b = {n, n}', 'end'];
    const later = ['-- Makes.', make[0], '  local c = copy(M)', ...make.slice(1)];
    const before = memory('m1', { [APP]: make }, [
      [APP, 1, 2, 800],
      [APP, 1, 3, 200],
    ]);
    const after = memory('m2', { [APP]: excerpt(later, [2, 6]) }, [
      [APP, 2, 3, 1000],
      [APP, 2, 4, 800],
      [APP, 2, 5, 200],
    ]);
    expect(await shares(before, after)).toEqual({
      'M.make (app.lua:3)': [0, 50],
      'M.make (app.lua:4)': [80, 40],
      'M.make (app.lua:5)': [20, 10],
    });
  });

  test('counts both versions of a release that is half rolled out', async () => {
    const second = cpu('next', { [APP]: ['', ...old] }, places({ 2: 200, 5: 800 }), { day: 2 });
    expect(Object.values(await shares(first, [first, second])).sort()).toEqual([
      [20, 20],
      [30, 15],
      [50, 65],
    ]);
  });
});

describe('other folders', () => {
  const release = (number, text, utilities) => {
    const [app, util] = [APP, 'lib/util.lua'].map((name) => `/srv/releases/${number}/${name}`);
    const files = { [app]: text, [util]: excerpt(old, [utilities, utilities + 2]) };
    return cpu(`r${number}`, files, [
      ...places({ 1: 990 }, app),
      ...places({ [utilities]: 10 }, util),
    ]);
  };

  test('match where the sources show the same file, and then so do its neighbours', () => {
    const sides = [release(41, old, 4), release(42, excerpt(old, [1, 3]), 7)];
    const { status, stdout } = run(['diff', ...sides, '--fail-above', '5'], { cwd });
    expect([status, stdout]).toEqual([0, expect.not.stringContaining('--strip-prefix')]);
    expect(stdout).not.toContain('/41/');
  });

  test('do not match by a name alone', () => {
    const other = ['function M.send(mail)', '  return smtp:post(mail)', 'end'];
    const sides = [release(41, old, 4), release(43, other, 7)];
    expect(run(['diff', ...sides, '--fail-above', '5'], { cwd }).status).toBe(3);
  });
});

describe('a sum', () => {
  test('of two excerpts of one version has one text with both', async () => {
    const sum = await read(
      cpu('a', { [APP]: excerpt(old, [1, 6]) }, places({ 1: 10, 4: 10 })),
      cpu('b', { [APP]: excerpt(old, [4, 9]) }, places({ 4: 10, 7: 10 })),
    );
    expect([...sum.sources]).toEqual([[APP, excerpt(old, [1, 9]).join('\n')]]);
    expect(sum.warnings).toEqual([]);
  });

  test('of two versions has each figure beside its own text, and adds up what is the same', () => {
    const text = [...price, '-- The', '-- routes.', ...users];
    const second = cpu('next', { [APP]: text }, places({ 1: 100, 6: 400 }), { day: 2 });
    const listing = output(['source', first, second], { cwd });
    expect(output(['source', second, first], { cwd })).toBe(listing);
    const figures = [...listing.matchAll(/^ +(\d+) +[\d.]+% .*return (\w+)/gm)];
    expect(figures.map(([, samples, code]) => `${samples} ${code}`).sort()).toEqual([
      '300 item',
      '300 total',
      '400 list',
      '500 list',
    ]);
    expect(listing).toContain('callback of route (app.lua#2:4)');
  });
});

describe('intervals', () => {
  const sampled = (name, interval, ...milliseconds) => {
    const [one, four] = milliseconds.map((time) => time / interval);
    return cpu(name, { [APP]: old }, places({ 1: one, 4: four }), { interval });
  };
  const [fine, coarse] = [sampled('10', 10, 2000, 500), sampled('50', 50, 2000, 500)];

  test('are weighed in a sum', async () => {
    const other = sampled('25', 25, 25, 2475);
    const sum = await read(coarse, fine, other);
    expect([sum.interval, ...sum.values.samples]).toEqual([10, 403, 347]);
    const inOrder = [0, 0];
    sum.order.row.forEach((row, entry) => (inOrder[row] += sum.order.values.samples[entry]));
    expect(inOrder).toEqual([403, 347]);
    expect(await read(other, fine, coarse)).toEqual(sum);
  });

  test('are weighed where amounts are compared', () => {
    const { stdout } = run(['diff', fine, coarse, '--absolute'], { cwd });
    expect(stdout).toContain('No amount changed.');
    expect(stdout).toMatch(/counted\s+as\s+samples\s+of\s+10\s+ms/);
  });

  test('give a few heavy samples no more evidence than they have', async () => {
    const sides = [await read(sampled('a', 1, 2000, 50)), await read(sampled('b', 50, 2000, 200))];
    const { changes } = diffProfiles(...sides, { absolute: true });
    expect(changes[0]).toMatchObject({ before: 50, after: 200, noise: true });
  });
});

describe('the whole', () => {
  const served = (name, scale, about) =>
    cpu(
      name,
      { [APP]: old },
      places({ 1: Math.round(100 * scale), 4: Math.round(400 * scale) }),
      about,
    );
  const verdict = (...args) =>
    output(['diff', ...args], { cwd })
      .split('\n\n')
      .find((text) => text.includes('share'))
      .replace(/\s+/g, ' ')
      .trim();
  const usual = served('usual', 1, { requests: 10_000 });

  test('leads when all work doubles', () => {
    expect(verdict(usual, served('slow', 2, { requests: 10_000 }))).toBe(
      'CPU for each second grew by 100%, from 250 ms to 500 ms. CPU for each request grew by 100%, from 500 µs to 1 ms. No share changed.',
    );
  });

  test('tells more load from slower code, and a longer recording from both', () => {
    const rates = (after) => JSON.parse(output(['diff', usual, after, '--json'], { cwd })).rates;
    expect(rates(served('busy', 2, { requests: 20_000 }))).toEqual([
      { per: 'second', before: 250, after: 500, noise: false },
      { per: 'request', before: 0.5, after: 0.5, noise: true },
    ]);
    expect(rates(served('long', 2, { duration: 40_000 }))).toEqual([
      { per: 'second', before: 250, after: 250, noise: true },
    ]);
  });

  test('is measured by a timer, while a part of it is left to chance', () => {
    const slower = served('slower', 1.1, {});
    expect(verdict(usual, slower)).toMatch(/^CPU for each second grew by 10%/);
    expect(verdict(usual, slower, '--focus', 'route')).toMatch(/200 ms to 220 ms, within noise/);
  });

  test('of a range is for its own seconds, and for no request', () => {
    const args = ['diff', usual, '--before-range', '..2s', '--after-range', '4s..8s', '--json'];
    const [rate, ...others] = JSON.parse(output(args, { cwd })).rates;
    expect([Math.round(rate.before / 10), Math.round(rate.after / 10), others]).toEqual([
      100,
      25,
      [],
    ]);
  });
});
