import { LjprofError } from '../errors';

/** How much of another kind of file is looked at, to say what it is. */
export const HEAD_SIZE = 512;

const WHAT_TO_GIVE = 'give the file that misc.sysprof.start or misc.memprof.start wrote';

function startsWith(head: Uint8Array, signature: string): boolean {
  return Array.from(signature).every((character, at) => head[at] === character.charCodeAt(0));
}

/** A pprof profile has no magic, but is a protocol buffer whose first fields have low numbers. */
function looksLikePprof(head: Uint8Array): boolean {
  let at = 0;
  const readVarint = (): number => {
    let value = 0;
    for (let scale = 1; at < head.length; scale *= 128) {
      value += (head[at] & 0x7f) * scale;
      if (head[at++] < 0x80) break;
    }
    return value;
  };
  let fields = 0;
  for (; fields < 8 && at < head.length; fields++) {
    const tag = head[at++];
    const field = tag >> 3;
    const isNested = (field >= 1 && field <= 6) || field === 11;
    const hasLength = (tag & 7) === 2;
    if (field < 1 || field > 15 || (!hasLength && (isNested || (tag & 7) !== 0))) return false;
    const value = readVarint();
    if (hasLength) at += value;
  }
  return fields >= 3;
}

function looksLikeText(head: Uint8Array): boolean {
  const isUtf16 = startsWith(head, '\xff\xfe') || startsWith(head, '\xfe\xff');
  return (
    isUtf16 || head.every((byte) => byte >= 0x20 || (byte >= 0x09 && byte <= 0x0d) || byte === 0x1b)
  );
}

function describe(head: Uint8Array): string {
  if (startsWith(head, '\x7fELF'))
    return 'this is an ELF binary, not a dump; name a binary with --binary';
  if (startsWith(head, 'ujs') || startsWith(head, 'ujp') || startsWith(head, 'ujm')) {
    return "this is a LuaVela dump, whose format differs; read it with LuaVela's own tools";
  }
  if (looksLikeText(head)) return `this is text, not a dump; ${WHAT_TO_GIVE}`;
  if (looksLikePprof(head))
    return 'this is a pprof profile, not a dump; open it with `go tool pprof`';
  if (startsWith(head, 'BZh') || startsWith(head, '\xfd7zXZ') || startsWith(head, 'PK\x03\x04')) {
    return 'this is compressed, but not by gzip or zstd; unpack it first';
  }
  return `this is not a sysprof or memprof dump; ${WHAT_TO_GIVE}`;
}

/** The error for an input that is not a dump, which says what it is instead. */
export function foreignFileError(head: Uint8Array, source: string | undefined): LjprofError {
  if (head.length > 0)
    return new LjprofError('not-a-dump', describe(head.subarray(0, HEAD_SIZE)), {
      offset: 0,
      source,
    });
  return new LjprofError(
    'empty',
    "the file is empty: the process died before the profiler's first 8 MiB flush, or is still " +
      'recording; call stop() before it exits, or record for longer',
    { offset: 0, source },
  );
}
