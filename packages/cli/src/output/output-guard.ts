// Refuses an output that would destroy a dump, or that is not what its name says.

import {
  closeSync,
  fstatSync,
  openSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { type FileKind, kindOfFile, printable } from '@ljprof/base';
import { usageError } from '../call/command';
import type { OutputArguments } from './output';

/** An earlier run may have left one of these in a folder of dumps. */
const NEVER_AN_INPUT = /\.(html?|svg|json|cpuprofile|pprof|pb\.gz)$/i;
/** Enough gzip data to give the bytes that tell a kind. */
const PACKED_HEAD_SIZE = 4096;
/** No command with an output writes these. Any zstd file is taken for a dump, unopened. */
const RECORDED: readonly FileKind[] = [
  'dump',
  'recording',
  'samples',
  'snapshot',
  'tar',
  'gzip',
  'zstd',
];

export function pictureFormat(path = ''): 'svg' | 'html' | undefined {
  return /\.svg$/i.test(path) ? 'svg' : /\.html?$/i.test(path) ? 'html' : undefined;
}

function statOf(path: string): Stats | undefined {
  try {
    return path === '-' ? fstatSync(0) : statSync(path);
  } catch {
    return undefined;
  }
}

function isSameFile(a: Stats | undefined, b: Stats | undefined): boolean {
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

async function holdsDump(path: string): Promise<boolean> {
  try {
    let head = Buffer.alloc(PACKED_HEAD_SIZE);
    const file = openSync(path, 'r');
    head = head.subarray(0, readSync(file, head));
    closeSync(file);
    if (kindOfFile(head) === 'gzip') {
      const { constants, gunzipSync } = await import('node:zlib');
      head = gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH });
    }
    return head.length > 4 && RECORDED.includes(kindOfFile(head));
  } catch {
    return false;
  }
}

export async function checkOutput(
  { output = '-', operands, binary = [] }: OutputArguments,
  drawsPictures: boolean,
): Promise<void> {
  if (output === '') throw usageError('-o takes a file name');
  const misplaced = operands.find((operand) => pictureFormat(operand) && !statOf(operand));
  if (misplaced)
    throw usageError(
      `${printable(misplaced)} is not a dump to read; to write it, put -o before it`,
    );
  const name = printable(output);
  if (pictureFormat(output) && !drawsPictures) {
    throw usageError(`this command writes no picture; for ${name}, use ljprof flamegraph`);
  }

  const old = output === '-' ? undefined : statOf(output);
  if (!old?.isFile()) return;
  const folder = NEVER_AN_INPUT.test(output) ? undefined : statOf(dirname(realpathSync(output)));
  const isInput = [...operands, ...binary]
    .map(statOf)
    .some((input) => isSameFile(input, old) || isSameFile(input, folder));
  if (isInput || (await holdsDump(output))) {
    throw usageError(
      `${name} is ${isInput ? 'an input' : 'a dump or a recording'}, and will not be overwritten; choose another name with -o`,
    );
  }
}
