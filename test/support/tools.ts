import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** The path of a program on PATH, or of a file named by its absolute path, if it is there. */
export function findTool(name) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return (isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name))).find(existsSync);
}

/**
 * `describe` for tests that need outside programs. Without them the tests are skipped, and say so.
 * CI installs them all and sets LJPROF_REQUIRE_TOOLS, which makes a missing one a failure.
 */
export function describeWith(tools, title, body) {
  const missing = tools.filter((tool) => !findTool(tool)).join(', ');
  if (!missing) return describe(title, body);
  if (process.env.LJPROF_REQUIRE_TOOLS) throw new Error(`${title}: needs ${missing}`);
  process.stderr.write(`Skipped "${title}": needs ${missing}\n`);
  return describe(title, () => test.skip(`needs ${missing}`, () => {}));
}
