import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from './files';

export const commandPath = (name = 'ljprof') => join(ROOT, 'dist', `${name}.js`);

/** Runs a built command. The options are those of `spawnSync`, and `command` for another's name. */
export function run(args, { command = 'ljprof', ...options } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [commandPath(command), ...args], {
    encoding: 'utf8',
    maxBuffer: 1 << 30,
    ...options,
  });
  return { status, stdout, stderr };
}

/** The standard output of a command that must succeed. */
export function output(args, options = {}) {
  const { status, stdout, stderr } = run(args, options);
  if (status !== 0) throw new Error(`ljprof ${args.join(' ')} exited with ${status}: ${stderr}`);
  return stdout;
}
