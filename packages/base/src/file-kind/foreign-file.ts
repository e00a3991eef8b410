import { LjprofError } from '../errors';
import { type FileKind, kindOfFile } from './file-kind';

const WHAT_TO_GIVE = 'give the file that misc.sysprof.start or misc.memprof.start wrote';
const NOT_A_DUMP = `this is not a sysprof or memprof dump; ${WHAT_TO_GIVE}`;

const DESCRIPTIONS: Readonly<Partial<Record<FileKind, string>>> = {
  elf: 'this is an ELF binary, not a dump; name a binary with --binary',
  luavela: "this is a LuaVela dump, whose format differs; read it with LuaVela's own tools",
  text: `this is text, not a dump; ${WHAT_TO_GIVE}`,
  pprof: 'this is a pprof profile, not a dump; `ljprof report` reads it',
  packed: 'this is compressed, but not by gzip or zstd; unpack it first',
  tar: 'this is a tar archive, and one dump is needed here; unpack it first',
  snapshot: 'this is a heap snapshot, not a dump; `ljprof report` reads it',
  samples: 'these are samples of jit.profile, not a dump; `ljprof report` reads them',
};

const EMPTY =
  "the file is empty: the process died before the profiler's first 8 MiB flush, or is still " +
  'recording; call stop() before it exits, or record for longer';
const ZEROS =
  'the file begins with zeros, where its symbol table should be: a second start() on the same ' +
  'path does that to a recording that is still being written; record again, to a new path';

/** More than a tar's padding or any header that starts with zeros. */
const LEAST_ZEROS = 64;
const PROLOGUE_SIZE = 7;

/** Where a dump starts that has other bytes before it, or -1. */
export function findLateDump(head: Uint8Array): number {
  const first = 'l'.charCodeAt(0);
  for (let at = head.indexOf(first, 1); at > 0; at = head.indexOf(first, at + 1)) {
    const prologue = head.subarray(at, at + PROLOGUE_SIZE);
    if (prologue[PROLOGUE_SIZE - 1] === 0 && kindOfFile(prologue) === 'dump') return at;
  }
  return -1;
}

function describe(head: Uint8Array): string {
  const kind = kindOfFile(head);
  const start = ['text', 'unknown', 'pprof'].includes(kind) ? findLateDump(head) : -1;
  if (start > 0) {
    const isText = kindOfFile(head.subarray(0, start)) === 'text';
    const before = isText ? 'text, such as a line of a log' : 'other data';
    return `a dump starts at byte ${start}, after ${before}; cut that off with \`tail -c +${start + 1}\``;
  }
  const hasZeros = head.length >= LEAST_ZEROS && !head.subarray(0, LEAST_ZEROS).some(Boolean);
  return hasZeros ? ZEROS : (DESCRIPTIONS[kind] ?? NOT_A_DUMP);
}

/** The error for an input that is not a dump, which says what it is instead. */
export function foreignFileError(head: Uint8Array, source: string | undefined): LjprofError {
  const details = { offset: 0, source };
  if (head.length === 0) return new LjprofError('empty', EMPTY, details);
  return new LjprofError('not-a-dump', describe(head), details);
}
