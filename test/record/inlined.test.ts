// Compiled code has no lines of its own, so the sampler must find them between the snapshots of a trace.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { output } from '../support/command';
import { scratchFolder, testData } from '../support/files';
import { startRecord, TARANTOOLS } from '../support/tarantool';
import { describeWith } from '../support/tools';

const cwd = testData('workloads', 'jit');
const SOURCE = readFileSync(join(cwd, 'inlined.lua'), 'utf8').split('\n');
const CASES = SOURCE.flatMap((text) => /^function cases\.(\w+)/.exec(text)?.[1] ?? []);

for (const binary of [...TARANTOOLS, 'luajit'])
  describeWith([binary], `compiled code of ${binary}`, () => {
    const file = join(scratchFolder(), 'inlined.ljprof');
    let stacks;

    beforeAll(async () => {
      await startRecord(['--interval', '1', '-o', file, '--', binary, 'inlined.lua'], { cwd });
      stacks = [...output(['folded', '--lines', file]).matchAll(/^(.*) (\d+)$/gm)];
    });
    const countOf = (...parts) =>
      stacks
        .filter(([, stack]) => parts.every((part) => stack.includes(part)))
        .reduce((sum, [, , count]) => sum + Number(count), 0);

    test.each(CASES)('stands on its own line, and not on the code round it: %s', (name) => {
      const line = SOURCE.findIndex((text) => text.split(' -- ')[1]?.split(' ').includes(name)) + 1;
      const all = countOf(`cases.${name} `);
      expect(countOf(`cases.${name} `, `inlined.lua:${line})`) / all).toBeGreaterThan(0.75);
    });
  });
