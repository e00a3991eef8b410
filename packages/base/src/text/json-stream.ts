const PIECE_LENGTH = 1 << 16;

/**
 * A document as JSON, in pieces. Objects and arrays are its skeleton, and are walked. Any other
 * iterable is a long list, which is read one item at a time, when its turn comes.
 */
export function* streamJson(document: object): Generator<string> {
  yield* jsonPieces(document);
  yield '\n';
}

/** As `streamJson`, of any value and with no line break. */
export function* jsonPieces(value: unknown): Generator<string> {
  if (typeof value !== 'object' || value === null) {
    yield JSON.stringify(value);
  } else if (Array.isArray(value) && value.some((item) => typeof item === 'object')) {
    yield '[';
    for (const [index, item] of value.entries()) {
      if (index > 0) yield ',';
      yield* jsonPieces(item);
    }
    yield ']';
  } else if (Symbol.iterator in value) {
    yield* encodeList(value as Iterable<unknown>);
  } else {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    yield '{';
    for (const [index, [key, field]] of fields.entries()) {
      yield `${index > 0 ? ',' : ''}${JSON.stringify(key)}:`;
      yield* jsonPieces(field);
    }
    yield '}';
  }
}

function* encodeList(items: Iterable<unknown>): Generator<string> {
  let piece = '[';
  let separator = '';
  for (const item of items) {
    piece += separator + JSON.stringify(item);
    separator = ',';
    if (piece.length < PIECE_LENGTH) continue;
    yield piece;
    piece = '';
  }
  yield `${piece}]`;
}

/** A long list for `streamJson`, whose items are made as they are written. */
export function* listOf<T>(items: Iterable<T>, make: (item: T) => unknown): Generator<unknown> {
  for (const item of items) yield make(item);
}
