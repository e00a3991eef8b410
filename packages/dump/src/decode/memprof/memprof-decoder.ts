import { END_MARK, type PartDecoder } from '../part-decoder';
import type { MemprofSink } from '../sinks';
import type { SymbolDecoder } from '../symbols/symbol-decoder';
import { type ByteWindow, Fault, hexByte, longNumberFault } from '../window/byte-window';
import { Outcome } from '../window/kernel';
import { HeapEvents, HeapEventType, Source } from './heap-events';

const LUA_SYMBOL = Source.Lua << 2;
const C_SYMBOL = Source.C << 2;
const TRACE_SYMBOL = Source.Trace << 2;
/** For a library without symbols, the profiler uses the leading table's header in the stream too. */
const LIBRARY_SYMBOL = 1;

/** memprof's stream, `ljm` 1 to 3. */
export class MemprofDecoder implements PartDecoder {
  private readonly events: HeapEvents;
  private readonly lastSource: Source;

  constructor(
    private readonly window: ByteWindow,
    private readonly symbols: SymbolDecoder,
    private readonly version: number,
    private readonly sink: MemprofSink,
  ) {
    this.events = new HeapEvents(window);
    this.lastSource = version === 1 ? Source.C : Source.Trace;
  }

  decode(): void {
    const { window, events } = this;
    const { exports, outcome } = window.kernel;
    while (this.readSymbols()) {
      events.count = exports.readHeapEvents(window.position, window.end, this.version);
      window.eventStart = outcome[Outcome.EventStart];
      window.position = outcome[Outcome.Position];
      if (events.count > 0) this.sink.events(events);
      if (outcome[Outcome.HasLongNumber]) throw longNumberFault();
      if (window.isPastEnd) return;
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
