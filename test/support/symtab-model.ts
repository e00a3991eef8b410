const REACH = 4n << 20n;

/** What addresses mean, kept the plain way, for tests to compare with. */
export class SymtabModel {
  lua = new Map();
  natives = new Map();
  traces = new Map();

  /** Returns whether the event was a symbol. */
  define(event) {
    if (event.type === 'lua') this.lua.set(event.address, event.chunk.slice(1));
    else if (event.type === 'c') this.natives.set(event.address, event.name);
    else if (event.type === 'trace') this.traces.set(event.number, event);
    else return false;
    return true;
  }

  luaName(address, line) {
    return this.lua.has(address) ? `${this.lua.get(address)}:${line}` : undefined;
  }

  nativeName(address) {
    const below = [...this.natives.keys()].filter((start) => start <= address);
    const nearest = below.sort((a, b) => (a < b ? 1 : -1))[0];
    return below.length > 0 && address - nearest <= REACH ? this.natives.get(nearest) : undefined;
  }

  traceStart(number) {
    const trace = this.traces.get(number);
    return trace && this.luaName(trace.address, trace.line);
  }

  /** The name that a profile gives a Lua frame, a C function or a memprof site. */
  frameName(place) {
    if ('lua' in place) return this.luaName(place.lua, place.line) ?? `[unknown]:${place.line}`;
    if ('c' in place) return this.nativeName(place.c) ?? '[unknown]';
    if ('trace' in place) return `[trace] ${this.traceStart(place.trace) ?? `#${place.trace}`}`;
    if ('builtin' in place) return { 20: 'pcall', 187: 'ffi.new' }[place.builtin];
    return '[internal]';
  }
}
