import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

// Each reader opens a file with the real program, and gives a Map of function names to self values.

/** A file of one of the packages in test/exports/package.json. */
export const installed = (...parts) => join(__dirname, '..', 'node_modules', ...parts);

export function runProgram(program, args, env = {}) {
  const options = { maxBuffer: 1 << 28, env: { ...process.env, ...env } };
  return promisify(execFile)(program, args, options);
}

/** Adds up `[name, value]` pairs, less those of 0. */
export function sumByName(pairs) {
  const sums = new Map();
  for (const [name, value] of pairs) if (value !== 0) sums.set(name, (sums.get(name) ?? 0) + value);
  return sums;
}
