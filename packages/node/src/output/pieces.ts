export type Pieces = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

const BATCH_LENGTH = 64 * 1024;
const PAUSE = new Uint8Array(0);

/** Joins small strings, so that a line is not a system call. A writer's pause stays, as an empty chunk. */
export function* batched(pieces: Iterable<string | Uint8Array>): Iterable<Uint8Array> {
  let text = '';
  for (const piece of pieces) {
    if (piece === '') yield PAUSE;
    if (typeof piece === 'string') text += piece;
    if (typeof piece === 'string' && text.length < BATCH_LENGTH) continue;
    if (text) yield Buffer.from(text);
    text = '';
    if (typeof piece !== 'string') yield piece;
  }
  if (text) yield Buffer.from(text);
}
