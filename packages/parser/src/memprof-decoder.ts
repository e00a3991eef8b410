import { type ByteWindow, Fault, hexByte } from './byte-window';
import { BATCH_SIZE, Field, HeapEvents, HeapEventType, Source } from './heap-events';
import { END_MARK, type PartDecoder } from './part-decoder';
import type { MemprofSink } from './sinks';
import type { SymbolDecoder } from './symbol-decoder';

const LUA_SYMBOL = Source.Lua << 2;
const C_SYMBOL = Source.C << 2;
const TRACE_SYMBOL = Source.Trace << 2;
/** For a library without symbols, the profiler uses the leading table's header in the stream too. */
const LIBRARY_SYMBOL = 1;

/** memprof's stream, `ljm` 1 to 3. */
export class MemprofDecoder implements PartDecoder {
  private readonly events = new HeapEvents();
  private readonly lastSource: Source;

  constructor(
    private readonly window: ByteWindow,
    private readonly symbols: SymbolDecoder,
    private readonly version: number,
    private readonly sink: MemprofSink,
  ) {
    this.lastSource = version === 1 ? Source.C : Source.Trace;
  }

  decode(): void {
    const { window, events } = this;
    for (;;) {
      events.count = 0;
      events.origin = window.origin;
      try {
        this.fillBatch();
      } finally {
        // The events before a fault count, and none may wait while a symbol changes their meaning.
        if (events.count > 0) this.sink.events(events);
      }
      if (window.isPastEnd) return;
      if (events.count < BATCH_SIZE && !this.readSymbols()) return;
    }
  }

  private isAllocationEvent(header: number): boolean {
    const source = header >> 2;
    return (
      (header & 3) !== HeapEventType.Symbol &&
      source >= Source.Internal &&
      source <= this.lastSource
    );
  }

  private fillBatch(): void {
    const { window, events } = this;
    const { fields, oldSize, newSize, start } = events;
    for (let event = 0; event < BATCH_SIZE; events.count = ++event) {
      const header = window.bytes[window.position];
      if (window.position >= window.end || !this.isAllocationEvent(header)) return;
      start[event] = window.eventStart = window.position++;
      const at = event * Field.Count;
      fields[at + Field.Header] = header;

      const source = header >> 2;
      if (source === Source.Trace) {
        fields[at + Field.SiteLow] = window.readInteger();
        if (this.version === 2) window.readAddress();
      } else if (source !== Source.Internal) {
        fields[at + Field.SiteLow] = window.readAddress();
        fields[at + Field.SiteHigh] = window.high;
        if (source === Source.Lua) fields[at + Field.Line] = window.readInteger();
      }
      if (header & HeapEventType.Free) {
        fields[at + Field.OldLow] = window.readAddress();
        fields[at + Field.OldHigh] = window.high;
        oldSize[event] = window.readSize();
      }
      if (header & HeapEventType.Alloc) {
        fields[at + Field.NewLow] = window.readAddress();
        fields[at + Field.NewHigh] = window.high;
        newSize[event] = window.readSize();
      }
      if (window.isPastEnd) return;
    }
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
    throw new Fault(`${hexByte(header)} is not the header of an event`);
  }
}
