import { concat, LjprofError } from '@ljprof/base';
import { DumpDecoder } from '../decode/dump-decoder';
import type { HeapEvents } from '../decode/memprof/heap-events';
import type { MemprofSink, RecordingEnd, SymbolDefinition, SysprofSink } from '../decode/sinks';
import type { Edit } from './edits';

type Rename = (name: Uint8Array) => Uint8Array;

/** No event starts so, so a reader finds a gap where there was one. */
const DAMAGE = new Uint8Array(16).fill(0xff);

function uleb(number: number | bigint): number[] {
  const bytes: number[] = [];
  let rest = BigInt(number);
  for (; rest >= 0x80n; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return [...bytes, Number(rest)];
}

/**
 * Bytes that cannot be decoded may hold part of a chunk name, so they go. The decoder tells only where
 * records start, so the record before them goes too.
 */
class EditFinder implements SysprofSink, MemprofSink {
  readonly edits: Edit[] = [];
  hasEndMark = false;
  private lastRecord = 0;
  private isInGap = false;

  constructor(private readonly rename: Rename) {}

  sample({ offset }: { offset: number }): void {
    this.reach(offset);
  }

  events(events: HeapEvents): void {
    this.reach(events.offset(0));
    this.reach(events.offset(events.before(events.count)));
  }

  symbol(definition: SymbolDefinition): void {
    this.reach(definition.offset);
    if (definition.kind !== 'lua') return;
    const { offset, address, name } = definition;
    const renamed = this.rename(name);
    if (renamed === name) return;
    const start = offset + 1 + uleb(BigInt(address)).length;
    const bytes = concat([Uint8Array.from(uleb(renamed.length)), renamed]);
    this.edits.push({ start, end: start + uleb(name.length).length + name.length, bytes });
  }

  gap(): void {
    this.isInGap = true;
  }

  end({ hasEndMark }: RecordingEnd): void {
    this.hasEndMark = hasEndMark;
  }

  /** Replaces all from the last record's start. */
  replaceUpTo(end: number, bytes: Uint8Array): void {
    const start = this.lastRecord;
    if ((this.edits.at(-1)?.start ?? 0) > start) this.edits.pop();
    if (end > start) this.edits.push({ start, end, bytes });
  }

  private reach(offset: number): void {
    if (this.isInGap) this.replaceUpTo(offset, DAMAGE);
    this.isInGap = false;
    this.lastRecord = offset;
  }
}

/**
 * What gives each chunk name of one recorded dump the name that `rename` returns, in the leading table
 * and in the stream. It throws for a version that is not known, whose names cannot be found.
 */
export async function chunkNameEdits(
  chunks: AsyncIterable<Uint8Array>,
  size: number,
  rename: Rename,
): Promise<Edit[]> {
  const finder = new EditFinder(rename);
  const decoder = new DumpDecoder({
    sysprof: () => finder,
    memprof: () => finder,
    symbol: (definition) => finder.symbol(definition),
    loss: () => undefined,
  });
  try {
    for await (const chunk of chunks) decoder.push(chunk);
    decoder.end();
  } catch (error) {
    if (!(error instanceof LjprofError) || error.code === 'unknown-version') throw error;
  }
  if (!finder.hasEndMark) finder.replaceUpTo(size, new Uint8Array(0));
  return finder.edits;
}
