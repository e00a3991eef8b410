import type { Probe } from './damage/probe';

/** A header with this bit ends the symbol table or the stream. */
export const END_MARK = 0x80;

/** Decodes one part of a recording: its symbol table, or its events. */
export interface PartDecoder {
  /**
   * Decodes the whole events of the window, up to its end or an end mark, and leaves `eventStart`
   * at the first byte that it did not take. Throws a `Fault` at an event that makes no sense.
   */
  decode(): void;
  /** Passes over one event, and says whether a profiler could have written it. */
  isSound(probe: Probe): boolean;
  /** Whether an end mark at that position can be the part's own. */
  mayEndAt(position: number): boolean;
  /** Bytes were skipped, and decoding goes on at the start of an event. */
  resume?(): void;
}
