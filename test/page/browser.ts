import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeHtml } from '@ljprof/formats';
import { output } from '../support/command';
import { ROOT, scratchFolder } from '../support/files';
import { findTool } from '../support/tools';
import { chromium } from 'playwright-core';

/** Runs in the page, and notes each label that the canvas has drawn since it was last cleared. */
function watchCanvas() {
  const { fillText, fillRect, scale } = CanvasRenderingContext2D.prototype;
  let fill;
  Object.assign(CanvasRenderingContext2D.prototype, {
    scale(...args) {
      window.labels = [];
      return scale.apply(this, args);
    },
    fillRect(x, y, width, height) {
      fill = { colour: this.fillStyle, opacity: this.globalAlpha, width };
      return fillRect.call(this, x, y, width, height);
    },
    fillText(text, x, y) {
      if (fill) window.labels.push({ text, x, y, ...fill });
      else window.labels.at(-1).figure = text;
      fill = undefined;
      return fillText.call(this, text, x, y);
    },
  });
}

/** A page as a reader meets it. */
function readerOf(page) {
  const settle = () =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const labels = () => settle().then(() => page.evaluate(() => window.labels));
  const label = async (text) => {
    const found = (await labels()).filter((candidate) => candidate.text === text);
    if (found.length === 0) throw new Error(`the canvas has no label "${text}"`);
    return found.sort((a, b) => b.width - a.width)[0];
  };
  const hover = async (text) => {
    const { x, y } = await label(text);
    const corner = await page.locator('canvas').boundingBox();
    await page.mouse.move(corner.x + x, corner.y + y);
  };
  return {
    page,
    settle,
    label,
    labels,
    /** The labels of each row of the canvas, from left to right. */
    async rows() {
      const all = (await labels()).sort((a, b) => a.y - b.y || a.x - b.x);
      return [...new Set(all.map(({ y }) => y))].map((row) =>
        all.flatMap(({ y, text }) => (y === row ? text : [])).join(' | '),
      );
    },
    async tooltip(text) {
      await hover(text);
      return (await page.getByRole('tooltip').innerText()).split(/\n+/);
    },
    async click(text) {
      await hover(text);
      await page.mouse.down();
      await page.mouse.up();
    },
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    button: (name) => page.getByRole('button', { name, exact: true }).click(),
    /** Picks files in the page that opens dumps, and waits until they are read. */
    async choose(files, chooser = 'Files to open') {
      await page.getByLabel(chooser).setInputFiles(files);
      await page.getByRole('button', { name: 'Cancel' }).waitFor({ state: 'hidden' });
      await settle();
      return this;
    },
    /** Whether nothing covers an element's first line, and the window has it. */
    async isInSight(selector) {
      await settle();
      return page
        .locator(selector)
        .first()
        .evaluate((element) => {
          const { x, y } = element.getBoundingClientRect();
          return element.contains(document.elementFromPoint(x + 20, y + 10));
        });
    },
    url: () => page.evaluate(() => location.href),
    text: (selector) => page.locator(selector).innerText(),
    crumbs: () => page.locator('.crumbs button').allTextContents(),
    /** Each row of a table, as its pieces of text. */
    table: (name) =>
      page
        .getByRole('grid', { name })
        .locator('tbody tr')
        .evaluateAll((rows) =>
          rows.map((row) =>
            [...row.cells]
              .flatMap((cell) => [...cell.childNodes].map((node) => node.textContent))
              .filter(Boolean)
              .join(' '),
          ),
        ),
  };
}

/** Chromium for one `describe`. A test fails if its page throws, opens a dialog or loads anything. */
export function useBrowser() {
  const folder = scratchFolder();
  let browser;
  let faults = [];
  let files = 0;
  beforeAll(async () => {
    const args = ['--disable-gpu', '--disable-quic'];
    browser = await chromium.launch({ executablePath: findTool('chromium'), args });
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const seen = faults;
    faults = [];
    expect(seen).toEqual([]);
  });

  async function openUrl(url, context = {}) {
    const viewport = { width: 1400, height: 900 };
    const page = await browser.newPage({ viewport, offline: true, ...context });
    page.setDefaultTimeout(20_000);
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on(
      'request',
      (request) =>
        request.isNavigationRequest() ||
        request.url().startsWith('blob:') ||
        faults.push(request.url()),
    );
    await page.addInitScript(watchCanvas);
    await page.goto(url);
    if (url.includes('.html'))
      await page.locator('.functions, .welcome').waitFor({ state: 'attached' });
    return readerOf(page);
  }

  const newPath = (format) => join(folder, `${files++}.${format}`);
  return {
    folder,
    openUrl,
    /** The page that a command writes. */
    openCommand(args, format = 'html', context = {}) {
      const path = newPath(format);
      output([...args, '-o', path]);
      return openUrl(pathToFileURL(path).href, context);
    },
    /** A file in the page that `ljprof flamegraph` writes, or in that of `ljprof viewer`. */
    async openIn(command, file) {
      const path = newPath('html');
      output([command, ...(command === 'viewer' ? [] : [file]), '-o', path]);
      const reader = await openUrl(pathToFileURL(path).href);
      return command === 'viewer' ? reader.choose(file) : reader;
    },
    /** The page of a profile that a test made. */
    openProfile(profile, { hash = '', context = {}, ...options } = {}) {
      const path = newPath('html');
      const [script, style] = ['js', 'css'].map((type) =>
        readFileSync(join(ROOT, 'dist', `viewer.${type}`), 'utf8'),
      );
      writeFileSync(path, [...writeHtml(profile, options, { script, style })].join(''));
      return openUrl(pathToFileURL(path).href + hash, context);
    },
  };
}
