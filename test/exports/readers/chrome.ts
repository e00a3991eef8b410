import { join } from 'node:path';
import { installed, runProgram, sumByName } from './support';

export const CHROME_TOOLS = [installed('@paulirish/trace_engine')];

export async function openInDevTools(file) {
  const { stdout } = await runProgram(process.execPath, [join(__dirname, 'devtools.mjs'), file]);
  return JSON.parse(stdout);
}

/** In microseconds. DevTools reckons them in two ways, which must agree. */
export async function readChrome(file) {
  const { chart, tree } = await openInDevTools(file);
  const values = sumByName(tree);
  expect(sumByName(chart.filter(([name]) => name !== '(idle)'))).toEqual(values);
  return values;
}
