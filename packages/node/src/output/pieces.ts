export type Pieces = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

const BATCH_LENGTH = 64 * 1024;

/** Joins small strings, so that a line is not a system call. */
export function* batched(pieces: Iterable<string | Uint8Array>): Iterable<Uint8Array> {
  let text = '';
  for (const piece of pieces) {
    if (typeof piece === 'string') text += piece;
    if (typeof piece === 'string' && text.length < BATCH_LENGTH) continue;
    if (text) yield Buffer.from(text);
    text = '';
    if (typeof piece !== 'string') yield piece;
  }
  if (text) yield Buffer.from(text);
}
