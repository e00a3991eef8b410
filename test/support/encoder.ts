// Writes dumps from the format's description alone. It shares no code with the decoders.

const STATES = ['INTERP', 'LFUNC', 'FFUNC', 'CFUNC', 'GC', 'EXIT', 'RECORD', 'OPT', 'ASM', 'TRACE'];
const TYPES = { alloc: 1, free: 2, realloc: 3 };

/** Every pair of a symbol table and a stream that a release has written. */
export const FORMATS = [
  { kind: 'sysprof', symtabVersion: 3, streamVersion: 1 },
  { kind: 'sysprof', symtabVersion: 3, streamVersion: 2 },
  { kind: 'memprof', symtabVersion: 1, streamVersion: 1 },
  { kind: 'memprof', symtabVersion: 2, streamVersion: 2 },
  { kind: 'memprof', symtabVersion: 3, streamVersion: 3 },
];
export const SYSPROF = FORMATS[1];
export const MEMPROF = FORMATS[4];

/**
 * Events are plain objects, with numbers or bigints for addresses:
 * - `{ type: 'lua', address, chunk, line }`, `{ type: 'c', address, name }` and
 *   `{ type: 'trace', number, address, line }` define symbols.
 * - `{ type: 'sample', state, lua, host, nullFrame }` has its stacks outermost first. A Lua frame is
 *   `{ lua, line }`, `{ c }` or `{ builtin }`. A `TRACE` sample has `trace`, and one Lua frame.
 * - `{ type: 'alloc' | 'free' | 'realloc', site, oldAddress, oldSize, address, size }` has a site
 *   that is `{ lua, line }`, `{ c }`, `{ trace }` or missing. A free has only the old fields.
 */
export class Encoder {
  bytes = Buffer.alloc(1024);
  length = 0;
  isInStream = false;

  constructor(format) {
    this.format = format;
  }

  /** What was written since the last call. */
  take() {
    const taken = Buffer.from(this.bytes.subarray(0, this.length));
    this.length = 0;
    return taken;
  }

  byte(value) {
    if (this.length === this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], 2 * this.length);
    this.bytes[this.length++] = value;
    return this;
  }

  number(value) {
    for (; value > Number.MAX_SAFE_INTEGER; value >>= 7n) this.byte(Number(value & 0x7fn) | 0x80);
    let rest = Number(value);
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.byte((rest % 0x80) | 0x80);
    return this.byte(rest);
  }

  string(text) {
    const bytes = Buffer.from(text);
    this.number(bytes.length);
    for (const byte of bytes) this.byte(byte);
    return this;
  }

  prologue(magic, version) {
    for (const byte of [...Buffer.from(magic), version, 0, 0, 0]) this.byte(byte);
  }

  /** The symbol table, and the stream's prologue. */
  open(symbols = []) {
    const { kind, symtabVersion, streamVersion } = this.format;
    this.prologue('ljs', symtabVersion);
    for (const symbol of symbols) this.event(symbol);
    this.byte(0x80).prologue(kind === 'sysprof' ? 'ljp' : 'ljm', streamVersion);
    this.isInStream = true;
    return this;
  }

  close() {
    return this.byte(0x80);
  }

  event(event) {
    if (event.type === 'sample') this.sample(event);
    else if (event.type in TYPES) this.allocation(event);
    else this.symbol(event);
    return this;
  }

  symbolHeader(type) {
    const { kind, symtabVersion, streamVersion } = this.format;
    if (!this.isInStream) return { lua: 0, c: 1, trace: symtabVersion === 2 ? 1 : 2 }[type];
    if (kind === 'memprof') return { lua: 8, c: 12, trace: 16 }[type];
    return streamVersion === 1 ? 10 : { lua: 10, c: 11, trace: 12 }[type];
  }

  symbol({ type, address, chunk, name, line, number }) {
    this.byte(this.symbolHeader(type));
    if (type === 'lua') this.number(address).string(chunk).number(line);
    else if (type === 'c') this.number(address).string(name);
    else {
      this.number(number);
      if (this.format.symtabVersion === 2) this.number(0x7f0000001000);
      this.number(address).number(line);
    }
  }

  sample({ state, lua = [], host = [], trace, nullFrame }) {
    this.byte(STATES.indexOf(state));
    if (state === 'TRACE') return this.number(trace).number(lua[0].lua).number(lua[0].line);
    if (state.endsWith('FUNC')) {
      for (const frame of lua.toReversed()) {
        if ('lua' in frame) this.byte(1).number(frame.lua).number(frame.line);
        else if ('c' in frame) this.byte(2).number(frame.c);
        else this.byte(3).number(frame.builtin);
      }
      this.byte(0x80);
    }
    for (const address of host.toReversed()) this.number(address);
    if (nullFrame) this.byte(0);
    this.byte(0);
  }

  allocation({ type, site = {}, oldAddress, oldSize, address, size }) {
    const source = 'lua' in site ? 2 : 'c' in site ? 3 : 'trace' in site ? 4 : 1;
    this.byte((source << 2) | TYPES[type]);
    if (source === 2) this.number(site.lua).number(site.line);
    if (source === 3) this.number(site.c);
    if (source === 4) this.number(site.trace);
    if (source === 4 && this.format.streamVersion === 2) this.number(0x7f0000001000);
    if (type !== 'alloc') this.number(oldAddress).number(oldSize);
    if (type !== 'free') this.number(address).number(size);
  }
}

/** A whole dump, where its stream's events start, and where each of them ends. */
export function encode(format, symbols, events) {
  const encoder = new Encoder(format).open(symbols);
  const streamStart = encoder.length;
  // A sample is whole at its null frame, which reads as its terminator.
  const ends = events.map((event) => encoder.event(event).length - (event.nullFrame ? 1 : 0));
  return { bytes: encoder.close().take(), streamStart, ends };
}
