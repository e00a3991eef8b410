import { concat } from '@ljprof/base';

/** Puts `bytes` in the place of those from `start` up to `end`. */
export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly bytes: Uint8Array;
}

export function editedSize(size: number, edits: readonly Edit[]): number {
  return edits.reduce((sum, { start, end, bytes }) => sum + bytes.length - (end - start), size);
}

/** The edits are in order, do not overlap, and each replaces at least one byte. */
export async function* edited(
  chunks: AsyncIterable<Uint8Array>,
  edits: readonly Edit[],
): AsyncGenerator<Uint8Array> {
  let [origin, copiedTo, next] = [0, 0, 0];
  for await (const chunk of chunks) {
    const pieces: Uint8Array[] = [];
    for (; next < edits.length && edits[next].start < origin + chunk.length; next++) {
      pieces.push(chunk.subarray(copiedTo - origin, edits[next].start - origin), edits[next].bytes);
      copiedTo = edits[next].end;
    }
    pieces.push(chunk.subarray(copiedTo - origin));
    origin += chunk.length;
    copiedTo = Math.max(copiedTo, origin);
    yield pieces.length === 1 ? pieces[0] : concat(pieces);
  }
}
