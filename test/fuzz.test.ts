import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './support/files';

test.each(readdirSync(join(ROOT, 'fuzz', 'targets')).map((file) => file.replace('.ts', '')))(
  'mutated input to %s gives a result or a typed error',
  (target) => {
    const { stdout, stderr } = spawnSync(
      process.execPath,
      ['fuzz/run.mjs', target, '--cases', '1500'],
      { cwd: ROOT, encoding: 'utf8' },
    );
    expect(stdout + stderr).toMatch(/^\w+: [1-9]\d* results, \d+ typed errors, 0 faults\n$/);
  },
);
