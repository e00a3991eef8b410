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
import { printable } from '@ljprof/base';
import { startsLikeDump } from '@ljprof/dump';
import { usageError } from '../call/command';
import type { OutputArguments } from './output';

/** An earlier run may have left one of these in a folder of dumps. */
const NEVER_AN_INPUT = /\.(html?|svg|json|cpuprofile|pprof|pb\.gz)$/i;
const HEAD_SIZE = 1024;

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

/** No command writes zstd, so such a file is taken for a dump unopened. */
async function holdsDump(path: string): Promise<boolean> {
  try {
    let head = Buffer.alloc(HEAD_SIZE);
    const file = openSync(path, 'r');
    head = head.subarray(0, readSync(file, head));
    closeSync(file);
    if (head.readUInt16BE() === 0x28b5) return true;
    if (head.readUInt16BE() === 0x1f8b) {
      const { constants, gunzipSync } = await import('node:zlib');
      head = gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH });
    }
    return head.length > 4 && startsLikeDump(head);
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
      `${name} is ${isInput ? 'an input' : 'a dump'}, and will not be overwritten; choose another name with -o`,
    );
  }
}
