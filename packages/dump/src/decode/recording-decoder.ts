import type { ErrorCode } from '@ljprof/base';
import { Symtab } from '../symtab/symtab';
import { SkippedGaps } from './damage/gaps';
import { findSoundEvents } from './damage/resync';
import { MemprofDecoder } from './memprof/memprof-decoder';
import { END_MARK, type PartDecoder } from './part-decoder';
import { LATEST_SYMTAB_VERSION, magicAt, PROLOGUE_SIZE, STREAMS } from './prologue';
import type { DumpConsumer, MemprofSink, Recording, SysprofSink } from './sinks';
import { SymbolDecoder } from './symbols/symbol-decoder';
import { SymtabDecoder } from './symbols/symtab-decoder';
import { SampleMemo } from './sysprof/sample-memo';
import { SysprofDecoder } from './sysprof/sysprof-decoder';
import { type ByteWindow, Fault, FinalFault } from './window/byte-window';

/** Why a recording was not read to its end. */
export interface Problem {
  readonly code: ErrorCode;
  readonly message: string;
  readonly offset: number;
}

/** Decodes one recording as its bytes arrive: the symbol table, then the stream. */
export class RecordingDecoder {
  private readonly symtab = new Symtab();
  private readonly symbols: SymbolDecoder;
  private readonly start: number;
  private symtabVersion = 0;
  private part?: PartDecoder;
  private sink?: SysprofSink | MemprofSink;
  private isComplete = false;
  private problem?: Problem;
  /** What the search for sound events, if there is one, set out from. */
  private fault?: Fault;
  private readonly gaps = new SkippedGaps();

  constructor(
    private readonly window: ByteWindow,
    private readonly consumer: DumpConsumer,
  ) {
    this.symbols = new SymbolDecoder(window, this.symtab, consumer);
    this.start = window.origin + window.position;
  }

  /** Whether the stream's prologue was read, so that there is a result. */
  get hasStream(): boolean {
    return this.sink !== undefined;
  }

  /** Whether the rest of the recording is of no use. */
  get hasFailed(): boolean {
    return this.problem !== undefined && this.fault === undefined;
  }

  /** Decodes what it can of the window, and leaves the position at the first byte still needed. */
  decode(): void {
    const { window } = this;
    while (!this.problem || this.findWayOn()) {
      window.eventStart = window.position;
      try {
        this.advance();
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        // A fault past the end lies in padding, or in the next recording: the event is merely cut.
        if (!window.isPastEnd) this.failAt(error);
      }
      window.position = window.eventStart + (this.problem ? 1 : 0);
      if (!this.problem) return;
    }
    if (!this.fault) window.position = window.end;
  }

  /** Ends the recording at the window's end, and says what was lost, if anything. */
  finish(): Problem[] {
    const end = this.window.origin + this.window.end;
    this.sink?.end?.({
      complete: this.isComplete && this.gaps.listed.length === 0,
      hasEndMark: this.isComplete,
      bytes: end - this.start,
      nullHostFrames: this.part instanceof SysprofDecoder ? this.part.nullHostFrames : 0,
      repeatedSymbols: this.symbols.repeatedSymbols,
    });
    const [gap] = this.gaps.listed;
    const skipped: Problem[] = gap
      ? [{ code: 'damaged', message: this.gaps.describe(), offset: gap.offset }]
      : [];
    if (this.isComplete) return skipped;
    return this.sink ? [...skipped, this.problemAtEnd(end)] : [this.problemAtEnd(end)];
  }

  private problemAtEnd(end: number): Problem {
    if (this.problem) {
      if (!this.sink) return this.problem;
      const { message, offset } = this.problem;
      const outcome = `the events before it are kept, and ${end - offset} bytes were not read`;
      return { ...this.problem, message: `${message}; ${outcome}` };
    }
    const message = this.sink
      ? `the dump is cut short at byte ${end}, as by a crash; every whole event before that is kept`
      : `the dump is cut at byte ${end}, inside its symbol table, and holds no events; ` +
        'copy it again whole, or record again';
    return { code: 'cut', message, offset: end };
  }

  private advance(): void {
    const { window } = this;
    if (!this.part && !this.openSymtab()) return;
    do {
      this.part?.decode();
      window.position = window.eventStart;
      if (window.position >= window.end || window.bytes[window.position] < END_MARK) return;
    } while (!this.sink && this.openStream());
    if (this.sink) this.closeStream();
  }

  private openSymtab(): boolean {
    const { window } = this;
    if (window.position + PROLOGUE_SIZE > window.end) return false;
    this.symtabVersion = this.readVersion('symbol table', LATEST_SYMTAB_VERSION);
    this.part = new SymtabDecoder(window, this.symbols, this.symtabVersion);
    return !this.problem;
  }

  /** Passes the symbol table's end mark and the stream's prologue. */
  private openStream(): boolean {
    const { window, symbols, symtab, symtabVersion } = this;
    if (window.position + 1 + PROLOGUE_SIZE > window.end) return false;
    const stream = STREAMS.get(magicAt(window.bytes, ++window.position));
    if (!stream) throw new Fault('no sysprof or memprof stream follows the symbol table');
    const streamVersion = this.readVersion(stream.kind, stream.latestVersion);
    if (this.problem) return false;

    const recording: Recording = {
      kind: stream.kind,
      symtabVersion,
      streamVersion,
      symtab,
      offset: this.start,
      newMemo: (options) => new SampleMemo(window, symtab, options),
    };
    const { isEager = false } = this.consumer;
    if (stream.kind === 'sysprof') {
      this.sink = this.consumer.sysprof(recording);
      this.part = new SysprofDecoder(window, symbols, streamVersion, this.sink, isEager);
    } else {
      const sink = (this.sink = this.consumer.memprof(recording));
      this.part = new MemprofDecoder(window, symbols, streamVersion, sink, isEager);
    }
    symbols.enterStream(this.sink);
    return true;
  }

  private closeStream(): void {
    const { window } = this;
    if (!window.isBlankAfter(window.position)) throw new Fault('an end mark has data after it');
    this.isComplete = window.isLast;
  }

  private readVersion(what: string, latest: number): number {
    const { window } = this;
    const version = window.bytes[window.position + 3];
    if (version < 1 || version > latest) {
      this.problem = {
        code: 'unknown-version',
        message:
          `${what} format version ${version} is not known (1 to ${latest} are); ` +
          'the dump is from a fork or a newer release, so use its own parser or update ljprof',
        offset: window.origin + window.position + 3,
      };
    }
    window.position += PROLOGUE_SIZE;
    return version;
  }

  private findWayOn(): boolean {
    const { window, part, problem, fault, sink } = this;
    if (!part || !problem || !fault || !findSoundEvents(window, part)) return false;
    const end = window.origin + window.position;
    this.gaps.add({ offset: problem.offset, end, cause: fault.message, isInSymtab: !sink });
    this.problem = this.fault = undefined;
    this.symbols.doubtDefinitions();
    part.resume?.();
    sink?.gap?.();
    return true;
  }

  private failAt(fault: Fault): void {
    const { code, message } = fault;
    if (!(fault instanceof FinalFault)) this.fault = fault;
    const offset = this.window.origin + this.window.eventStart;
    this.problem = {
      code,
      offset,
      message: this.sink
        ? `the dump is damaged at byte ${offset}: ${message}`
        : `the dump is damaged at byte ${offset}, before its first event: ${message}; ` +
          'copy it again, or record again',
    };
  }
}
