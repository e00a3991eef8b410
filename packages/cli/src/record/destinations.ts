// Where recordings go. A name is made of what the user typed, and never of what a server sent.
import { formatLocalTime } from '@ljprof/profile';
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { printable } from '@ljprof/base';
import { type ProcessTarget, stemOf, writeError } from '@ljprof/node';
import type { Address } from '@ljprof/remote';
import { usageError } from '../call/command';

/** A file for each target. `output` is a file, or a folder, which is made if need be. */
export function destinationsOf(
  targets: readonly (Address | ProcessTarget)[],
  mode: string,
  output = '.',
): string[] {
  if (output === '-') throw usageError('record prints the report, so -o takes a file or a folder');
  const isFolder =
    output.endsWith('/') || statSync(output, { throwIfNoEntry: false })?.isDirectory();
  if (!isFolder && targets.length === 1) return [output];
  if (!isFolder && output.endsWith('.ljprof'))
    throw usageError(`each server gets a file, so -o takes a folder, not ${printable(output)}`);
  try {
    mkdirSync(output, { recursive: true });
  } catch (error) {
    throw writeError(error, output);
  }

  const stamp = formatLocalTime(Date.now()).replace(/[-:]/g, '').replace(' ', '-');
  const paths: string[] = [];
  for (const target of targets) {
    const start = join(output, `${stemOf(target)}-${mode}-${stamp}`);
    let path = `${start}.ljprof`;
    for (let copy = 2; paths.includes(path) || existsSync(path); copy++)
      path = `${start}-${copy}.ljprof`;
    paths.push(path);
  }
  return paths;
}
