import { NOT_FOUND } from '@ljprof/base';
import { ADDRESS_LIMIT, Probe, SIZE_LIMIT } from '../damage/probe';
import { END_MARK, type PartDecoder } from '../part-decoder';
import type { MemprofSink } from '../sinks';
import type { SymbolDecoder } from '../symbols/symbol-decoder';
import { type ByteWindow, Fault, headerFault, longNumberFault } from '../window/byte-window';
import { Outcome } from '../window/kernel';
import { HeapEvents, HeapEventType, Source } from './heap-events';

const LUA_SYMBOL = Source.Lua << 2;
const C_SYMBOL = Source.C << 2;
const TRACE_SYMBOL = Source.Trace << 2;
/** For a library without symbols, the profiler uses the leading table's header in the stream too. */
const LIBRARY_SYMBOL = 1;
const SYMBOLS = [LUA_SYMBOL, C_SYMBOL, TRACE_SYMBOL, LIBRARY_SYMBOL];

/** A stream that has had this many possible events is a real process's, and an impossible one is damage. */
const EVENTS_OF_A_PROCESS = 256;
/** The last events before a fault are looked at again, so they wait for the bytes after them. */
const MOST_DOUBTFUL = 4;
const LARGEST_UNDOUBTED = 1 << 14;
const ALIGNMENT = 4;

/** memprof's stream, `ljm` 1 to 3. */
export class MemprofDecoder implements PartDecoder {
  private readonly events: HeapEvents;
  private readonly lastSource: Source;
  private isStrict = true;
  private eventsRead = 0;

  constructor(
    private readonly window: ByteWindow,
    private readonly symbols: SymbolDecoder,
    private readonly version: number,
    private readonly sink: MemprofSink,
    private readonly isEager: boolean,
  ) {
    this.events = new HeapEvents(window);
    this.lastSource = version === 1 ? Source.C : Source.Trace;
    window.kernel.exports.startHeapEvents(version);
  }

  decode(): void {
    const { window, events } = this;
    const { exports, outcome } = window.kernel;
    while (this.readSymbols()) {
      events.count = exports.readHeapEvents(window.position, window.end, Number(this.isStrict));
      window.eventStart = outcome[Outcome.EventStart];
      window.position = outcome[Outcome.Position];
      const fault = this.faultAfterBatch();
      const isAtEnd =
        window.position >= window.end ||
        (window.bytes[window.position] >= END_MARK && window.mayBeLastByte(window.position));
      const isCut = isAtEnd && !fault;
      const isOpen = isCut
        ? !window.isLast
        : !fault && this.isAllocationEvent(window.bytes[window.eventStart]);
      if (fault) this.keepOnly(this.countBeforeDoubt());
      else if (isOpen && !this.isEager) this.keepOnly(this.firstDoubtful());

      this.eventsRead += events.count;
      if (events.count > 0) this.sink.events(events);
      if (fault) throw fault;
      if (isCut) return;
      window.position = window.eventStart;
    }
  }

  isSound(probe: Probe): boolean {
    const header = probe.byte();
    if (!this.isAllocationEvent(header)) {
      if (this.version < 3) return false;
      if (header === C_SYMBOL || header === LIBRARY_SYMBOL) return probe.hasNativeSymbol();
      return header === LUA_SYMBOL
        ? probe.hasLuaSymbol()
        : header === TRACE_SYMBOL && probe.hasTraceSymbol();
    }
    const source = header >> 2;
    const hasSite =
      source === Source.Internal ||
      (source === Source.Trace
        ? probe.hasLine() && (this.version !== 2 || probe.hasAddress())
        : probe.hasAddress() && (source === Source.C || probe.hasLine()));
    const hasBlock = (mayBeNull: boolean): boolean => {
      const [address, size] = [probe.number(), probe.number()];
      if (address === 0 && size === 0) return mayBeNull && probe.peek() !== 0;
      return (
        address < ADDRESS_LIMIT &&
        address % ALIGNMENT === 0 &&
        address > 0 &&
        size > 0 &&
        size < SIZE_LIMIT
      );
    };
    return (
      hasSite &&
      (!(header & HeapEventType.Free) || hasBlock(true)) &&
      (!(header & HeapEventType.Alloc) || hasBlock(false))
    );
  }

  mayEndAt(position: number): boolean {
    return this.window.isBlankAfter(position);
  }

  /** What made the stream seem to be no real process's may have been the damage. */
  resume(): void {
    this.isStrict = true;
  }

  private faultAfterBatch(): Fault | undefined {
    const { window } = this;
    const { outcome } = window.kernel;
    if (window.isPastEnd) return undefined;
    if (outcome[Outcome.HasLongNumber]) return longNumberFault();
    if (outcome[Outcome.IsImpossible]) {
      if (this.eventsRead + this.events.count >= EVENTS_OF_A_PROCESS)
        return new Fault('an event has an impossible size or address');
      this.isStrict = false;
      window.position = window.eventStart;
      return undefined;
    }
    const header = window.bytes[window.position];
    if (window.position >= window.end || this.isAllocationEvent(header) || SYMBOLS.includes(header))
      return undefined;
    if (header < END_MARK) return headerFault(header);
    return window.isBlankAfter(window.position)
      ? undefined
      : new Fault('an end mark has data after it');
  }

  /** Damage is noticed a little after it begins. The events from the first odd one on are taken for its work. */
  private countBeforeDoubt(): number {
    const { events } = this;
    if (this.eventsRead + events.count < EVENTS_OF_A_PROCESS) return events.count;
    const probe = new Probe(this.window);
    for (let index = this.firstDoubtful(); index < events.count; index = events.lastOf(index) + 1) {
      const size = Math.max(events.size(index), events.size(events.lastOf(index)));
      probe.position = events.start(index);
      if (size > LARGEST_UNDOUBTED || !this.isSound(probe) || !this.knowsSite(index)) return index;
    }
    return events.count;
  }

  private firstDoubtful(): number {
    let index = this.events.count;
    for (let left = MOST_DOUBTFUL; left > 0 && index > 0; left--) index = this.events.before(index);
    return index;
  }

  private knowsSite(index: number): boolean {
    const { events } = this;
    const { lua, natives, traces } = this.symbols.symtab;
    const [source, low, high] = [
      events.source(index),
      events.siteLow(index),
      events.siteHigh(index),
    ];
    if (source === Source.Internal || this.version < 3) return true;
    return (
      (source === Source.Trace
        ? traces.find(low)
        : (source === Source.Lua ? lua : natives).find(low, high)) !== NOT_FOUND
    );
  }

  /** The other events of the batch are read again, or skipped. */
  private keepOnly(count: number): void {
    const { events, window } = this;
    if (count < events.count) window.eventStart = events.start(count);
    events.count = count;
  }

  private isAllocationEvent(header: number): boolean {
    const source = header >> 2;
    return (
      (header & 3) !== HeapEventType.Symbol &&
      source >= Source.Internal &&
      source <= this.lastSource
    );
  }

  /** Reads up to the next allocation event, and returns false if it cannot reach one. */
  private readSymbols(): boolean {
    const { window } = this;
    for (;;) {
      window.eventStart = window.position;
      const header = window.bytes[window.position];
      if (window.position >= window.end || header >= END_MARK) return false;
      if (this.isAllocationEvent(header)) return true;
      window.position++;
      if (!this.readSymbol(header)) return false;
    }
  }

  private readSymbol(header: number): boolean {
    if (this.version === 3) {
      if (header === C_SYMBOL || header === LIBRARY_SYMBOL) return this.symbols.readNative();
      if (header === LUA_SYMBOL) return this.symbols.readLua();
      if (header === TRACE_SYMBOL) return this.symbols.readTrace(false);
    }
    throw headerFault(header);
  }
}
