// The flame graph page in Chromium: how soon it paints, and how fast it answers.
import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onDisk, repeated } from './inputs.mjs';
import { ljprof, measure, median, ROOT, startTable, WORK } from './measure.mjs';

const NODES = 200_000;
const VIEWPORT = { width: 1440, height: 900 };

/** Spreads consecutive numbers over a range, in place of chance. */
const scatter = (number, range) => (Math.imul(number + 1, 0x9e3779b1) >>> 8) % range;

/** A profile with a sample or more on every node. Siblings must be given different functions. */
function treeProfile(nodes, functions, parentOf, salt = 0) {
  const stack = Int32Array.from({ length: nodes }, (_, node) => node);
  const frames = Array.from({ length: functions }, (_, index) => {
    const file = `app/module_${scatter(index, 500)}.lua`;
    return { kind: 'lua', name: `${file}:${index}`, file, line: index };
  });
  return {
    kind: 'cpu',
    frames,
    stacks: { parent: stack.map(parentOf), frame: stack.map((node) => node % functions) },
    rows: { stack },
    values: { samples: Float64Array.from(stack, (node) => 1 + scatter(node + salt, 20)) },
    dumps: [],
    warnings: [],
  };
}

const bushy = (node) => (node === 0 ? -1 : Math.floor((node - 1) / 1.6));

const CASES = {
  '100 nodes': () => [treeProfile(100, 100, bushy)],
  '200,000 nodes, 5,000 functions': () => [treeProfile(NODES, 5000, bushy)],
  '200,000 nodes, all different functions': () => [treeProfile(NODES, NODES, bushy)],
  '200,000 nodes in one row': () => [treeProfile(NODES, NODES, (node) => (node ? 0 : -1))],
  '200,000 nodes on each side of a diff': () =>
    [0, 1].map((salt) => treeProfile(NODES, 5000, bushy, salt)),
  '30,000 deep': () => [treeProfile(30_000, 5000, (node) => node - 1)],
};

/** Runs in the page: the milliseconds from an action until the frame that shows it is done. */
async function timeAction(action) {
  const { document, location, KeyboardEvent, MouseEvent, requestAnimationFrame } = globalThis;
  // The frames that loading or the last action still owes are not this one's.
  await new Promise((done) => requestAnimationFrame(() => globalThis.requestIdleCallback(done)));
  const canvas = document.querySelector('canvas');
  const { left, top } = canvas.getBoundingClientRect();
  const before = location.hash;
  const start = performance.now();
  if (action === 'zoom') {
    canvas.dispatchEvent(new MouseEvent('click', { clientX: left + 5, clientY: top + 45 }));
  } else if (action === 'range') {
    const input = Object.assign(document.querySelector('#range'), { value: '20%..70%' });
    input.dispatchEvent(new Event('change'));
  } else {
    document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'i', bubbles: true }));
  }
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  if (location.hash === before) throw new Error(`${action} changed nothing`);
  return performance.now() - start;
}

async function timePage(browser, path) {
  const page = await browser.newPage({ viewport: VIEWPORT });
  await page.goto(pathToFileURL(path).href);
  await page.locator('.functions td').first().waitFor();
  const paint = await page.evaluate(
    () => performance.getEntriesByName('graph-painted')[0].startTime,
  );
  const zoom = await page.evaluate(timeAction, 'zoom');
  const invert = await page.evaluate(timeAction, 'invert');
  await page.close();
  return { paint, zoom, invert };
}

/** From choosing the file to the graph, and the longest that the page went without a timer's tick meanwhile. */
async function timeOpening(browser, dump) {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(WORK, 'viewer.html')).href);
  await page.evaluate(() => {
    let last = performance.now();
    globalThis.longestWait = 0;
    setInterval(() => {
      globalThis.longestWait = Math.max(globalThis.longestWait, -last + (last = performance.now()));
    }, 10);
  });
  const start = performance.now();
  await page.getByLabel('Files to open').setInputFiles(dump);
  await page.waitForFunction(() => performance.getEntriesByName('graph-painted').length > 0);
  const seconds = (performance.now() - start) / 1000;
  const wait = await page.evaluate(() => globalThis.longestWait);
  await page.locator('.functions td').first().waitFor();
  const range = await page.evaluate(timeAction, 'range');
  await page.close();
  return { seconds, wait, range };
}

async function openDumps(browser, runs) {
  await measure({ command: ljprof('viewer', '-o', join(WORK, 'viewer.html')) });
  const row = startTable('Opening a dump in the page', [
    'Input',
    '`ljprof flamegraph`',
    'The page',
    'Longest freeze',
    'Choosing a range',
  ]);
  for (const [name, recording] of [
    ['cpu', 'cpu-killed'],
    ['churn', 'mem-killed'],
  ]) {
    const { path } = onDisk(name, repeated(`tarantool/${recording}`, 40));
    const results = [];
    while (results.length < runs) {
      const { seconds } = await measure({ command: ljprof('flamegraph', path, '-o', '-') });
      results.push({ command: seconds, ...(await timeOpening(browser, path)) });
    }
    const middle = (field) => median(results.map((result) => result[field]));
    row(
      name,
      ...['command', 'seconds'].map((field) => `${middle(field).toFixed(2)} s`),
      ...['wait', 'range'].map((field) => `${Math.round(middle(field))} ms`),
    );
  }
}

export default async function run({ runs }) {
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  if (!executablePath) return console.log('\nThe page was not measured: chromium is not on PATH.');
  const { writeProfile } = createRequire(import.meta.url)(ROOT);
  const { chromium } = await import('playwright-core');
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
  const row = startTable('The flame graph page', [
    'Profile',
    'File',
    'First paint',
    'Zoom',
    'Invert',
  ]);
  try {
    for (const [name, make] of Object.entries(CASES)) {
      const [profile, baseline] = make();
      const path = join(WORK, 'page.html');
      await writeProfile(profile, path, { format: 'html', baseline });
      const results = [];
      while (results.length < runs) results.push(await timePage(browser, path));
      const times = ['paint', 'zoom', 'invert'].map(
        (step) => `${Math.round(median(results.map((result) => result[step])))} ms`,
      );
      row(name, `${(statSync(path).size / 1e6).toFixed(1)} MB`, ...times);
    }
    await openDumps(browser, runs);
  } finally {
    await browser.close();
  }
}
