import { gzipSync } from 'node:zlib';
import type { PprofEncoder } from '@ljprof/formats';

const MAX_SAMPLES = 16_000;
/**
 * Uncompressed. A profile may have 4 MiB, but one larger than the rate limit's burst of 2 MiB is
 * never admitted, and the tenant's other senders draw on that burst too.
 */
const MAX_BYTES = 1_000_000;
/** Aiming a little low spares most parts a second encoding. */
const TARGET_BYTES = 0.9 * MAX_BYTES;

export interface Part {
  /** A whole pprof file. */
  readonly gzipped: Buffer;
  /** Its size uncompressed, which is what the server's limits count. */
  readonly bytes: number;
  /** The profile's rows that it holds. */
  readonly rows: Int32Array;
}

/**
 * Every row of a profile, in files that are each within Pyroscope's default limits. Pyroscope takes files with the
 * same labels and millisecond for copies. So each gets a millisecond of its own, and the same one at every push.
 */
export function splitProfile(encoder: PprofEncoder, time: number): Part[] {
  const parts: Part[] = [];
  let count = MAX_SAMPLES;
  for (let start = 0; start < encoder.rows.length;) {
    const rows = encoder.rows.subarray(start, start + count);
    const file = Buffer.concat([...encoder.encode(rows, BigInt(time + parts.length) * 1_000_000n)]);
    // One row cannot be split, so the server is left to judge it.
    if (file.length <= MAX_BYTES || rows.length === 1) {
      parts.push({ gzipped: gzipSync(file), bytes: file.length, rows });
      start += rows.length;
    }
    const fitting = Math.floor((rows.length * TARGET_BYTES) / file.length);
    count = Math.max(1, Math.min(fitting, MAX_SAMPLES));
  }
  return parts;
}
