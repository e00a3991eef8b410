import type { DumpKind } from './sinks';
import type { ByteWindow } from './window/byte-window';

/** Three magic bytes, a version, and three reserved bytes. */
export const PROLOGUE_SIZE = 7;
const SYMTAB_MAGIC = 'ljs';
export const LATEST_SYMTAB_VERSION = 3;

export const STREAMS: ReadonlyMap<string, { kind: DumpKind; latestVersion: number }> = new Map([
  ['ljp', { kind: 'sysprof', latestVersion: 2 }],
  ['ljm', { kind: 'memprof', latestVersion: 3 }],
]);

export function magicAt(bytes: Uint8Array, start: number): string {
  return String.fromCharCode(...bytes.subarray(start, start + 3));
}

/** Whether the bytes from `start` to `end`, or the first seven of them, open a symbol table. */
function opensRecording(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = 0; at < PROLOGUE_SIZE && start + at < end; at++) {
    const byte = bytes[start + at];
    const fits =
      at < 3
        ? byte === SYMTAB_MAGIC.charCodeAt(at)
        : at === 3
          ? byte >= 1 && byte <= LATEST_SYMTAB_VERSION
          : byte === 0;
    if (!fits) return false;
  }
  return true;
}

/**
 * Where the next recording starts or, within a prologue's size of the last byte, may start; else `filled`.
 * A cut dump that was joined to another by `cat` has no end mark, so recordings are told apart
 * before they are decoded. No event that the profilers write holds these seven bytes.
 */
export function findRecording({ kernel, bytes, filled: end }: ByteWindow, from: number): number {
  for (let start = from; (start = kernel.exports.findSymtabMagic(start, end)) < end; start++) {
    if (opensRecording(bytes, start, end)) return start;
  }
  for (let start = Math.max(from, end - PROLOGUE_SIZE + 1); start < end; start++) {
    if (opensRecording(bytes, start, end)) return start;
  }
  return end;
}
