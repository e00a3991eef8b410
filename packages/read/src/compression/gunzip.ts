import {
  Z_BUF_ERROR,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
  ZStream,
} from 'pako';
import type { Chunks } from '../bytes/chunks';
import { cutData, damagedData } from './faults';

/** The largest window, in a gzip wrapper. */
const WINDOW_BITS = 15 + 16;
const OUTPUT_SIZE = 256 * 1024;

/** zlib's own interface is the only one that gives the output of the call that finds a fault. */
export async function* gunzip(packed: Chunks): Chunks {
  const stream = new ZStream();
  zlibInflateInit2(stream, WINDOW_BITS);
  stream.output = new Uint8Array(OUTPUT_SIZE);
  let status: number = Z_OK;
  for await (const chunk of packed) {
    stream.input = chunk;
    stream.next_in = 0;
    stream.avail_in = chunk.length;
    while (stream.avail_in > 0 || (status === Z_OK && stream.next_out === OUTPUT_SIZE)) {
      if (status === Z_STREAM_END) {
        // Zeros after a member are padding, as a tape or a block device leaves it.
        if (chunk[stream.next_in] === 0) return;
        zlibInflateReset(stream);
      }
      stream.next_out = 0;
      stream.avail_out = OUTPUT_SIZE;
      status = zlibInflate(stream, Z_NO_FLUSH);
      if (stream.next_out > 0) yield stream.output.subarray(0, stream.next_out);
      if (![Z_OK, Z_STREAM_END, Z_BUF_ERROR].some((sound) => sound === status))
        throw damagedData('gzip', stream.msg);
    }
  }
  if (status !== Z_STREAM_END) throw cutData('gzip');
}
