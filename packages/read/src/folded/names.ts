import { ensurePrintable, originalBytes } from '@ljprof/base';
import {
  BUILTINS,
  describeChunk,
  INTERNAL_FRAME,
  isEntry,
  LUA_BUILTINS,
  NO_LINE,
  Role,
  roleOfName,
  STANDARD_NAMING,
  UNKNOWN_FRAME,
} from '@ljprof/dump';
import { type Frame, luaFrameName } from '@ljprof/profile';

const BUILTIN_NAMES: ReadonlySet<string> = new Set([...BUILTINS, ...LUA_BUILTINS]);
const TRACE_PREFIX = '[trace] ';

/** The roots that the sampler gives to the requests of iproto. */
const REQUEST =
  /^\[(?:call|eval|sql|select|insert|replace|update|upsert|delete|auth|nop|begin|commit|rollback|ping|join|subscribe|vote|register|id|watch)\]$|^\[call\] ./;

export const isRequest = (name: string): boolean => REQUEST.test(name);

/** Splits `shop/pricing.lua:6`. */
function splitPlace(text: string): { file: string; line: number } | undefined {
  const colon = text.lastIndexOf(':');
  const digits = text.slice(colon + 1);
  if (colon < 0 || !/^\d{1,10}$/.test(digits)) return undefined;
  return { file: text.slice(0, colon), line: Number(digits) };
}

/** The place in `shop/pricing.lua:6`, or in `M.risk_score (shop/pricing.lua:6)`. */
function placeIn(name: string): Pick<Frame, 'file' | 'line' | 'functionName'> | undefined {
  const opening = name.endsWith(')') ? name.indexOf(' (') : -1;
  const place = splitPlace(opening < 0 ? name : name.slice(opening + 2, -1));
  if (place?.file === UNKNOWN_FRAME.name) return { line: place.line };
  return place && opening > 0 ? { ...place, functionName: name.slice(0, opening) } : place;
}

/** OpenResty's stapxx tools write `builtin#21`, `C:name`, `@/srv/app.lua:3`, and for a trace `T:@/srv/app.lua:7`. */
function stapxxFrame(text: string): Frame | undefined {
  if (/^builtin#\d+$/.test(text)) return { kind: 'builtin', name: text };
  if (/^C:[A-Za-z_][\w.$]*$/.test(text))
    return { kind: 'native', name: text.slice(2), symbol: text.slice(2) };
  // One of our own names may start with an `@` too, as `@scope/a.lua:1` does.
  const [, trace, path] = /^(?:(T:)@|@(?=\.{0,2}\/))(.+:\d+)$/.exec(text) ?? [];
  const place = path === undefined ? undefined : splitPlace(path);
  const kind = trace ? 'trace' : 'lua';
  return place && { kind, name: luaFrameName({ kind, ...place }), ...place };
}

/** The frame that we write as `text`. */
export function ownFrame(text: string): Frame {
  const name = ensurePrintable(text.replaceAll('\\x3B', ';'));
  if (isRequest(name) || name === '[no request]') return { kind: 'group', name };
  const foreign = stapxxFrame(name);
  if (foreign) return foreign;
  if (name.startsWith(TRACE_PREFIX)) {
    return { kind: 'trace', name, ...placeIn(name.slice(TRACE_PREFIX.length)) };
  }
  const place = placeIn(name);
  if (place !== undefined) return { kind: 'lua', name, ...place };
  if (BUILTIN_NAMES.has(name) || name.startsWith('[builtin] ')) return { kind: 'builtin', name };
  if (/^\[[A-Za-z ]+\]$/.test(name) && name !== UNKNOWN_FRAME.name) return { kind: 'vm', name };
  return /^_[ZR]/.test(name) ? { kind: 'native', name, symbol: name } : { kind: 'native', name };
}

function stockLuaFrame(text: string): Frame | undefined {
  const place = splitPlace(text);
  if (place === undefined) return undefined;
  // The text of a chunk of several lines is not in the output: an alias stands for it.
  const chunk = /^function_alias_\d+$/.test(place.file)
    ? { file: place.file }
    : describeChunk(originalBytes(place.file));
  return STANDARD_NAMING.lua(chunk, place.line, place.line === NO_LINE ? NO_LINE : undefined);
}

function stockNativeFrame(symbol: string): Frame | undefined {
  const role = roleOfName(symbol);
  if (isEntry(role)) return undefined;
  if (role >= Role.FirstBuiltin)
    return { kind: 'builtin', name: BUILTINS[role - Role.FirstBuiltin], symbol };
  const name = ensurePrintable(symbol);
  return { kind: 'native', name, symbol: name };
}

/**
 * Our frame for one of the stock parser's, or none for the interpreter's own, which give way. The C
 * function of a builtin becomes that builtin, with its `symbol`.
 */
export function stockFrame(text: string): Frame | undefined {
  const address = /:0x[\da-f]+$/.exec(text);
  if (address) return stockNativeFrame(text.slice(0, address.index) || UNKNOWN_FRAME.name);
  if (/^CFUNC 0x[\da-f]+$/.test(text)) return STANDARD_NAMING.native(undefined, 0n);
  if (text === 'INTERNAL') return INTERNAL_FRAME;
  const trace = /^TRACE \[(\d{1,10})\](?:$| started at )/.exec(text);
  if (trace) {
    const start = stockLuaFrame(text.slice(trace[0].length));
    return STANDARD_NAMING.trace(Number(trace[1]), start);
  }
  return stockLuaFrame(text) ?? ownFrame(text);
}
