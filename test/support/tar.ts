import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** The system's tar of these members, in this order. The same members give the same bytes. */
export function tarOf(members) {
  const cwd = mkdtempSync(join(tmpdir(), 'ljprof-tar-'));
  for (const [name, content] of Object.entries(members)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  const flags = [
    '-c',
    '-b1',
    '--mtime=@0',
    '--owner=0',
    '--group=0',
    '--numeric-owner',
    '--mode=644',
  ];
  const bytes = execFileSync('tar', [...flags, ...Object.keys(members)], {
    cwd,
    maxBuffer: 2 ** 30,
  });
  rmSync(cwd, { recursive: true });
  return bytes;
}
