import { copyBytes, NOT_FOUND, sameBytes, type Symtab, withRoom } from '@ljprof/symtab';
import type { ByteWindow } from './byte-window';
import { LuaFrameKind, type Sample, State } from './sample';

const MAX_ENTRIES = 1 << 16;
const TABLE_SIZE = 4 * MAX_ENTRIES;
const MAX_STORED_BYTES = 12 * 2 ** 20;
const MAX_LINKS = 1 << 19;
/** A 0 inside a sample is the line of a main chunk. A sample with more of them is not remembered. */
const MAX_INNER_ZEROS = 4;
/** A shorter sample is decoded as fast as it is looked up, and `00 00` can mean two things. */
const MIN_LENGTH = 4;
const MAX_PROBES = 16;
/** After filling up to little use, the memo stands aside for this many samples. */
const REST_SAMPLES = 16 * MAX_ENTRIES;

const HASH = 0;
const START = 1;
const LENGTH = 2;
const TALLY = 3;
const CELL = 4;
const ENTRY_SIZE = 5;
const FORGOTTEN = -1;
const NO_LINK = 0;

/**
 * Counts samples, and remembers them by their bytes so that a repeat is counted without being
 * decoded or resolved. Its size is fixed: when it is full, it starts again.
 */
export class SampleMemo {
  /** How many samples each tally has. What a tally stands for is up to the sink. */
  tallies = new Float64Array(1024);

  /** Entries by hash. An entry is its offset in `entries`, where 0 is not used. */
  private readonly table = new Int32Array(TABLE_SIZE);
  private readonly entries = new Int32Array((MAX_ENTRIES + 1) * ENTRY_SIZE);
  private entriesEnd = ENTRY_SIZE;
  private readonly stored = new DataView(new ArrayBuffer(MAX_STORED_BYTES));
  private storedEnd = 0;
  private innerZeros = 0;

  /** For each Lua slot plus one, a linked list of the entries that a change to it makes wrong. */
  private firstLink = new Int32Array(1024);
  private readonly linkEntry = new Int32Array(MAX_LINKS);
  private readonly linkNext = new Int32Array(MAX_LINKS);
  private readonly linkList = new Int32Array(MAX_LINKS);
  private linksEnd = NO_LINK + 1;

  private hash = 0;
  private hits = 0;
  private restingFor = 0;

  constructor(private readonly symtab: Symtab) {}

  count(tally: number): void {
    this.tallies = withRoom(this.tallies, tally + 1);
    this.tallies[tally]++;
  }

  /** Counts and passes over the remembered samples that come next. Returns whether there were any. */
  countRepeats(window: ByteWindow): boolean {
    if (this.restingFor > 0) return false;
    const from = window.position;
    for (let entry = this.match(window); entry !== 0; entry = this.match(window)) {
      const tally = this.entries[entry + TALLY];
      if (tally === FORGOTTEN) break;
      this.tallies[tally]++;
      this.hits++;
      window.position += this.entries[entry + LENGTH];
    }
    return window.position > from;
  }

  /** Remembers the sample that was just read, between the window's `eventStart` and `position`. */
  remember(window: ByteWindow, sample: Sample, tally: number): void {
    const { view, eventStart: start, position: end } = window;
    const length = end - start;
    if (this.restingFor > 0) this.restingFor--;
    if (this.restingFor > 0 || sample.state === State.Trace) return;
    if (length < MIN_LENGTH || length > MAX_STORED_BYTES / 16) return;
    // Such a sample reads as a null frame after a host stack, so its bytes alone do not settle it.
    if (sample.state === State.Interp && window.bytes[start + 1] < 0x80) return;
    if (!this.hasRoom(length, sample.lua.depth)) this.startAgain();

    this.hash = 0;
    let zeros = 0;
    for (let at = this.hashToZero(view, start + 1); at < end; at = this.hashToZero(view, at))
      zeros++;
    if (zeros > MAX_INNER_ZEROS) return;
    this.innerZeros = Math.max(this.innerZeros, zeros);

    const entry = this.find(view, start, length) || this.add(view, start, length);
    if (entry === 0) return;
    this.entries[entry + TALLY] = tally;
    const { depth, kind, low, high } = sample.lua;
    for (let frame = 0; frame < depth; frame++) {
      if (kind[frame] === LuaFrameKind.Lua)
        this.link(entry, this.symtab.lua.find(low[frame], high[frame]));
    }
  }

  /** Forgets the samples that name this slot's address, or an address that had no meaning. */
  forgetLua(slot: number): void {
    this.forgetList(slot + 1);
    if (slot === this.symtab.lua.size - 1) this.forgetList(NOT_FOUND + 1);
  }

  forgetAll(): void {
    for (let entry = ENTRY_SIZE; entry < this.entriesEnd; entry += ENTRY_SIZE) {
      this.table[this.entries[entry + CELL]] = 0;
    }
    for (let link = NO_LINK + 1; link < this.linksEnd; link++)
      this.firstLink[this.linkList[link]] = NO_LINK;
    this.entriesEnd = ENTRY_SIZE;
    this.linksEnd = NO_LINK + 1;
    this.storedEnd = this.hits = 0;
  }

  /** The entry for the sample at the window's position, or 0. Every entry ends at some 0 byte. */
  private match({ view, bytes, position: start, end }: ByteWindow): number {
    if (start >= end || bytes[start] >= State.Trace) return 0;
    this.hash = 0;
    let sampleEnd = start + 1;
    for (let zeros = 0; zeros <= this.innerZeros; zeros++) {
      sampleEnd = this.hashToZero(view, sampleEnd);
      if (sampleEnd > end) return 0;
      const entry = this.find(view, start, sampleEnd - start);
      if (entry !== 0) return entry;
    }
    return 0;
  }

  /** Adds the bytes up to the next 0 to `hash`, four at a time, and returns the position after it. */
  private hashToZero(view: DataView, from: number): number {
    let { hash } = this;
    for (let at = from; ; at += 4) {
      const word = view.getInt32(at, true);
      // The lowest bit set here is the top bit of the word's first 0 byte.
      const zeroMarks = (word - 0x01010101) & ~word & 0x80808080;
      if (zeroMarks !== 0) {
        const usedBits = zeroMarks ^ (zeroMarks - 1);
        this.hash = Math.imul(hash ^ (hash >>> 15) ^ (word & usedBits), 0x85ebca6b);
        return at + 4 - (Math.clz32(usedBits) >> 3);
      }
      hash = Math.imul(((hash << 5) | (hash >>> 27)) ^ word, 0x9e3779b1);
    }
  }

  private cellAt(probe: number): number {
    return ((this.hash >>> 14) + probe) & (TABLE_SIZE - 1);
  }

  private find(view: DataView, start: number, length: number): number {
    const { entries, hash } = this;
    for (let probe = 0; probe < MAX_PROBES; probe++) {
      const entry = this.table[this.cellAt(probe)];
      if (entry === 0) break;
      if (
        entries[entry + HASH] === hash &&
        entries[entry + LENGTH] === length &&
        sameBytes(this.stored, entries[entry + START], view, start, length)
      ) {
        return entry;
      }
    }
    return 0;
  }

  private add(view: DataView, start: number, length: number): number {
    let probe = 0;
    while (this.table[this.cellAt(probe)] !== 0) if (++probe === MAX_PROBES) return 0;
    const { entries, entriesEnd: entry } = this;
    this.table[this.cellAt(probe)] = entry;
    entries[entry + CELL] = this.cellAt(probe);
    entries[entry + HASH] = this.hash;
    entries[entry + START] = this.storedEnd;
    entries[entry + LENGTH] = length;
    copyBytes(view, start, this.stored, this.storedEnd, length);
    this.storedEnd += length;
    this.entriesEnd += ENTRY_SIZE;
    return entry;
  }

  private link(entry: number, slot: number): void {
    const list = slot + 1;
    this.firstLink = withRoom(this.firstLink, list + 1);
    const first = this.firstLink[list];
    if (first !== NO_LINK && this.linkEntry[first] === entry) return;
    const link = this.linksEnd++;
    this.linkEntry[link] = entry;
    this.linkNext[link] = first;
    this.linkList[link] = list;
    this.firstLink[list] = link;
  }

  private forgetList(list: number): void {
    if (list >= this.firstLink.length) return;
    for (let link = this.firstLink[list]; link !== NO_LINK; link = this.linkNext[link]) {
      this.entries[this.linkEntry[link] + TALLY] = FORGOTTEN;
    }
    this.firstLink[list] = NO_LINK;
  }

  private hasRoom(bytes: number, links: number): boolean {
    return (
      this.entriesEnd < this.entries.length &&
      this.storedEnd + bytes <= MAX_STORED_BYTES &&
      this.linksEnd + links <= MAX_LINKS
    );
  }

  private startAgain(): void {
    if (this.hits < this.entriesEnd / ENTRY_SIZE / 2) this.restingFor = REST_SAMPLES;
    this.forgetAll();
  }
}
