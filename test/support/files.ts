import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

export const ROOT = join(__dirname, '..', '..');

export const testData = (...parts) => join(ROOT, 'test-data', ...parts);

/** Names such as `tarantool/cpu-shop`. */
export const RECORDINGS = ['luajit', 'tarantool'].flatMap((folder) =>
  readdirSync(testData(folder))
    .filter((file) => file.endsWith('.bin.gz'))
    .map((file) => `${folder}/${file.replace('.bin.gz', '')}`),
);

export const dumpPath = (name) => testData(`${name}.bin.gz`);

export const dumpBytes = (name) => gunzipSync(readFileSync(dumpPath(name)));

export const expectedOf = (name) =>
  JSON.parse(readFileSync(testData(`${name}.expected.json`), 'utf8'));

/** A scratch folder that is emptied after each test, so that a second try may write the same recording. */
export function folderForEachTest() {
  const folder = scratchFolder();
  afterEach(() =>
    readdirSync(folder).forEach((name) =>
      rmSync(join(folder, name), { recursive: true, force: true }),
    ),
  );
  return folder;
}

/** A folder that is removed when the test file, or the `describe` that asks for it, is done. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'ljprof-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
