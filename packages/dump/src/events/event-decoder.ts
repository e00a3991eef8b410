import { printableBytes, type Warning } from '@ljprof/base';
import { DumpDecoder } from '../decode/dump-decoder';
import type { Recording, SymbolDefinition } from '../decode/sinks';
import { EventMaker } from './event-maker';
import type { DumpEvent, DumpFormat, SymbolEvent } from './events';

export interface DecoderOptions {
  /** The input's name, for errors and warnings. */
  readonly name?: string;
  /** Give symbol definitions as events too. Other events are resolved either way. */
  readonly symbols?: boolean;
}

function symbolEvent(definition: SymbolDefinition): SymbolEvent {
  if (definition.kind === 'trace') return { type: 'symbol', ...definition };
  return { type: 'symbol', ...definition, name: printableBytes(definition.name) };
}

/** Decodes an uncompressed dump from chunks of any size, split anywhere. */
export class Decoder {
  readonly #decoder: DumpDecoder;
  readonly #warnings: Warning[] = [];
  #format?: DumpFormat;
  #events: DumpEvent[] = [];

  constructor({ name, symbols }: DecoderOptions = {}) {
    const emit = (event: DumpEvent): void => void this.#events.push(event);
    const begin = ({ kind, symtabVersion, streamVersion, symtab }: Recording): EventMaker => {
      this.#format = { kind, symtabVersion, streamVersion };
      return new EventMaker(symtab, emit);
    };
    this.#decoder = new DumpDecoder(
      {
        sysprof: begin,
        memprof: begin,
        isEager: !(this instanceof PatientDecoder),
        loss: (loss) => this.#warnings.push({ ...loss, source: name }),
        symbol: symbols ? (definition) => emit(symbolEvent(definition)) : undefined,
      },
      name,
    );
  }

  /** Known once the symbol table has been read. */
  get format(): DumpFormat | undefined {
    return this.#format;
  }

  /** Where the dump is cut or damaged. Whole only after `end`. */
  get warnings(): readonly Warning[] {
    return this.#warnings;
  }

  /** Returns the events that the chunk completes. Throws an `LjprofError` if this is no dump. */
  push(chunk: Uint8Array): DumpEvent[] {
    this.#decoder.push(chunk);
    return this.#takeEvents();
  }

  /** Returns the last events. Throws an `LjprofError` if the input ended before its stream began. */
  end(): DumpEvent[] {
    this.#decoder.end();
    return this.#takeEvents();
  }

  #takeEvents(): DumpEvent[] {
    const events = this.#events;
    this.#events = [];
    return events;
  }
}

/** Holds an event back until the bytes after it show that damage did not make it. */
export class PatientDecoder extends Decoder {}
