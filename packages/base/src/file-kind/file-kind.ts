/** How many of a file's first bytes tell its kind. */
export const HEAD_SIZE = 1024;

/** The first member of a `.ljprof` recording. */
export const MANIFEST_NAME = 'manifest.json';
/** What a heap snapshot's stream starts with, before its version. */
export const SNAPSHOT_MARK = 'ljprof heap ';
/** What tells a recording's manifest from another program's file of that name. */
export const MANIFEST_MARK = /"format"\s*:\s*"ljprof/;

/**
 * - `recording` is the tar archive inside a `.ljprof` file, and `samples` and `snapshot` are what the agent writes.
 * - `text` may be folded stacks, which only its lines can tell.
 * - `packed` is compressed or archived in a way that ljprof does not read.
 */
export type FileKind =
  | 'empty'
  | 'dump'
  | 'gzip'
  | 'zstd'
  | 'tar'
  | 'recording'
  | 'samples'
  | 'snapshot'
  | 'text'
  | 'elf'
  | 'luavela'
  | 'pprof'
  | 'packed'
  | 'unknown';

const TAR_BLOCK_SIZE = 512;
const TAR_MAGIC_OFFSET = 257;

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

const isTextByte = (byte: number): boolean =>
  byte >= 0x20 || (byte >= 0x09 && byte <= 0x0d) || byte === 0x1b;

/** Whether a block has the magic of POSIX's tar format, or of GNU's. */
export function isTarHeader(block: Uint8Array): boolean {
  const magic = String.fromCharCode(...block.subarray(TAR_MAGIC_OFFSET, TAR_MAGIC_OFFSET + 8));
  return magic.startsWith('ustar\0') || magic === 'ustar  \0';
}

/** What a file is, by its first `HEAD_SIZE` bytes. Seven are enough for a dump, gzip and zstd. */
export function kindOfFile(firstBytes: Uint8Array): FileKind {
  const head = firstBytes.subarray(0, HEAD_SIZE);
  const text = String.fromCharCode(...head);
  const startsWith = (...signatures: string[]): boolean =>
    signatures.some((signature) => text.startsWith(signature));

  if (text === '') return 'empty';
  if ('ljs'.startsWith(text.slice(0, 3)) && (head.length <= 4 || head[4] === 0)) return 'dump';
  if (startsWith('\x1f\x8b')) return 'gzip';
  // pzstd opens with a skippable frame.
  if (startsWith('\x28\xb5') || (head[0] >> 4 === 5 && text.startsWith('\x2a\x4d\x18', 1)))
    return 'zstd';
  if (isTarHeader(head)) {
    const isManifest = MANIFEST_MARK.test(text.slice(TAR_BLOCK_SIZE));
    return isManifest && startsWith(`${MANIFEST_NAME}\0`) ? 'recording' : 'tar';
  }
  if (startsWith('ljprof samples ', '\xef\xbb\xbfljprof samples ')) return 'samples';
  if (new RegExp(`^${SNAPSHOT_MARK}\\d+\r?\n`).test(text)) return 'snapshot';
  if (startsWith('\x7fELF')) return 'elf';
  if (startsWith('\xff\xfe', '\xfe\xff') || head.every(isTextByte)) return 'text';
  if (startsWith('ujs', 'ujp', 'ujm')) return 'luavela';
  if (startsWith('BZh', '\xfd7zXZ', 'PK\x03\x04', '7z\xbc\xaf', '\x04\x22\x4d\x18'))
    return 'packed';
  return looksLikePprof(head) ? 'pprof' : 'unknown';
}
