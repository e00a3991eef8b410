import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { output, run } from '../support/command';
import { scratchFolder, testData } from '../support/files';
import { describeWith } from '../support/tools';
import { installed, runProgram } from './readers/support';

const SNAPSHOT = testData('recordings', 'v2-heap.ljprof');
const APP = ['_G', 'package', 'loaded', 'shapes.app'];

describeWith([installed('chrome-devtools-mcp')], "DevTools' Memory panel", () => {
  const file = join(scratchFolder(), 'app.heapsnapshot');

  test('finds the same retained sizes', async () => {
    output(['export', SNAPSHOT, '--to', 'heapsnapshot', '-o', file]);
    const { holders, total } = JSON.parse(output(['report', SNAPSHOT, '--json', '--top', '99']));
    const ends = {
      '.queue': ['queue'],
      '.index': ['index'],
      '.owners': ['owners'],
      '.buffers': ['buffers'],
      '.catalog': ['reader', 'catalog'],
      '[metatable].rows': ['proxy', 'metatable', 'rows'],
      'local batch': ['worker', 'batch'],
    };
    const paths = Object.values(ends).map((names) => JSON.stringify([...APP, ...names]));
    const reader = join(__dirname, 'readers', 'devtools-heap.mjs');
    const { stdout } = await runProgram(process.execPath, [reader, file, ...paths]);
    const retained = Object.keys(ends).map(
      (end) => holders.find(({ path }) => path.endsWith(end)).bytes,
    );
    expect(JSON.parse(stdout)).toEqual({ total, retained });
  });
});

test.each([
  [[testData('recordings', 'v1-cpu.ljprof')], 'only a heap snapshot'],
  [[SNAPSHOT, '--focus', 'queue'], 'takes no filter'],
  [[SNAPSHOT, '-'], 'one snapshot'],
])('no .heapsnapshot is made of %j', (args, message) => {
  const input = readFileSync(SNAPSHOT);
  const { status, stdout, stderr } = run(['export', ...args, '--to', 'heapsnapshot'], { input });
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(message);
});
