import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findTool } from '../../support/tools';
import { installed, sumByName } from './support';

const PAGE = installed('speedscope/dist/release/index.html');
export const SPEEDSCOPE_TOOLS = [PAGE, 'chromium'];

/** What speedscope's own schema has against a file. */
export async function schemaErrors(file) {
  const { default: Ajv } = await import(installed('ajv'));
  const parse = (path) => JSON.parse(readFileSync(path, 'utf8'));
  const validate = new Ajv().compile(
    parse(installed('speedscope/dist/release/file-format-schema.json')),
  );
  return validate(parse(file)) ? [] : validate.errors;
}

/** What runs, and for how long, from the start to the end. A gap has no name. */
function spansOf({ shared, profiles, activeProfileIndex }) {
  const open = [];
  let last = 0;
  return profiles[activeProfileIndex].events.map(({ type, frame, at }) => {
    const pair = [shared.frames[open.at(-1)]?.name, at - last];
    if (type === 'O') open.push(frame);
    else open.pop();
    last = at;
    return pair;
  });
}

/**
 * Starts one browser for the enclosing `describe`, and gives a reader. That opens a file in
 * speedscope's page and has the page export what it understood, in the file's own unit.
 */
export function speedscopeReader() {
  let browser;
  beforeAll(async () => {
    const args = ['--enable-unsafe-swiftshader', '--host-resolver-rules=MAP * ~NOTFOUND'];
    browser = await chromium.launch({ executablePath: findTool('chromium'), args });
  });
  afterAll(() => browser?.close());

  return async (file) => {
    // This is how speedscope's command hands a file to its page.
    const call = [basename(file), readFileSync(file, 'base64')].map((it) => JSON.stringify(it));
    writeFileSync(`${file}.js`, `speedscope.loadFileFromBase64(${call.join(', ')})`);
    const page = await browser.newPage({ viewport: { width: 640, height: 400 } });
    try {
      await page.goto(`${pathToFileURL(PAGE)}#localProfilePath=${file}.js&view=sandwich`);
      await page.getByText('Symbol Name').waitFor();
      const download = page.waitForEvent('download');
      await page.keyboard.press('Control+s');
      const spans = spansOf(JSON.parse(readFileSync(await (await download).path(), 'utf8')));
      const values = sumByName(spans.filter(([name]) => name !== undefined));
      const hottest = Math.max(...values.values());
      const firstRow = page.locator('tr', { hasText: '%)' }).first();
      if (values.size > 0)
        expect(values.get(await firstRow.locator('td').last().textContent())).toBe(hottest);
      return { values, spans };
    } finally {
      await page.close();
    }
  };
}
