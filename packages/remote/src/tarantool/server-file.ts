// On the server's machine, a recording's file can be read without the server, which may be stuck or slow.

import { open, readlink } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { Status } from './status';

const PIECE_BYTES = 2 ** 20;
const END_LINE = /(^|\n)end \d+\n$/;

/**
 * The recording's file from `offset` on, or undefined if that cannot be had. The token proves that the process is the
 * server, and not one of the same id.
 */
export async function openServerFile(
  { pid, descriptor }: Status,
  token: string,
  offset: number,
): Promise<AsyncIterable<Buffer> | undefined> {
  const path = `/proc/${pid}/fd/${descriptor}`;
  if (!(await readlink(path).catch(() => '')).includes(token)) return undefined;
  const file = await open(path).catch(() => undefined);
  return file?.createReadStream({ start: offset, highWaterMark: PIECE_BYTES });
}

/** What the sampler has written from `offset` on, or undefined if that cannot be had. */
export async function readSamplerFile(
  status: Status,
  token: string,
  offset: number,
): Promise<Buffer | undefined> {
  const file =
    status.engine === 'sampler' ? await openServerFile(status, token, offset) : undefined;
  const bytes = file && (await buffer(file).catch(() => undefined));
  // A server that has come back frees what it sends, which then reads as zeros.
  return bytes?.includes(0) ? undefined : bytes;
}

/** The same once the sampler has ended; with `isUrgent`, the samples that there are, with an end. */
export async function readPastServer(
  status: Status,
  token: string,
  offset: number,
  isUrgent = false,
): Promise<Uint8Array | undefined> {
  const bytes = await readSamplerFile(status, token, offset);
  if (!bytes) return undefined;
  if (END_LINE.test(bytes.toString('latin1', Math.max(0, bytes.length - 32)))) return bytes;
  if (!isUrgent) return undefined;
  const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
  return Buffer.concat([whole, Buffer.from('stopped request\nend 0\n')]);
}
