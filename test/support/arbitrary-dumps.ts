// Random dumps that are small, and dense in what is hard: reused addresses and numbers, repeats,
// null frames, empty stacks and 64-bit addresses.
import fc from 'fast-check';
import { FORMATS } from './encoder';

const LUA_ADDRESSES = [0x40001000n, 0x40002080n, 0x7f2b2af59280n, 0xffff800000001000n];
const C_ADDRESSES = [0x400000n, 0x400100n, 0x55a0553ef700n, 0xffffffffff600000n];
const BLOCKS = [0x1000n, 0x1010n, 0x1018n, 0x100001010n, 0x7f00aabb0000n, 0xffffffffffffff00n];

const luaAddress = fc.constantFrom(...LUA_ADDRESSES);
const cAddress = fc.constantFrom(...C_ADDRESSES);
const line = fc.constantFrom(0, 1, 12, 128, 70_000);
const traceNumber = fc.constantFrom(1, 2, 300);
const size = fc.oneof(
  { arbitrary: fc.integer({ min: 1, max: 300 }), weight: 9 },
  fc.constant(2 ** 33),
);
const of = (type, fields) =>
  fc.record({ type: fc.constant(type), ...fields }, { noNullPrototype: true });

const symbols = {
  lua: of('lua', {
    address: luaAddress,
    chunk: fc.constantFrom('@a.lua', '@lib/b.lua', '=c'),
    line,
  }),
  c: of('c', { address: cAddress, name: fc.constantFrom('f', 'g', 'a_longer_name') }),
  trace: of('trace', { number: traceNumber, address: luaAddress, line }),
};

const luaFrame = fc.record({ lua: luaAddress, line });
const hostStack = {
  host: fc.array(
    fc.tuple(cAddress, fc.constantFrom(5n, 0x80n)).map(([start, offset]) => start + offset),
    { maxLength: 3 },
  ),
  nullFrame: fc.constantFrom(false, false, true),
};
const sample = fc.oneof(
  // Two null frames in one run of zeros would be the same bytes as one more empty sample.
  of('sample', { state: fc.constantFrom('INTERP', 'INTERP', 'GC', 'ASM'), ...hostStack }).map(
    (event) => ({ ...event, nullFrame: event.nullFrame && event.host.length > 0 }),
  ),
  of('sample', {
    state: fc.constantFrom('LFUNC', 'FFUNC', 'CFUNC'),
    lua: fc.array(
      fc.oneof(
        luaFrame,
        luaFrame,
        fc.record({ c: cAddress }),
        fc.record({ builtin: fc.constantFrom(20, 187) }),
      ),
      { maxLength: 4 },
    ),
    ...hostStack,
  }),
  of('sample', { state: fc.constant('TRACE'), trace: traceNumber, lua: fc.tuple(luaFrame) }),
);

function allocation(streamVersion) {
  const site = fc.oneof(
    fc.constant({}),
    luaFrame,
    fc.record({ c: cAddress }),
    ...(streamVersion > 1 ? [fc.record({ trace: traceNumber })] : []),
  );
  const block = { address: fc.constantFrom(...BLOCKS), size };
  const old = { oldAddress: fc.constantFrom(0n, ...BLOCKS), oldSize: size };
  return fc.oneof(
    of('alloc', { site, ...block }),
    of('free', { site, ...old }),
    of('realloc', { site, ...old, ...block }),
  );
}

/** `{ format, symbols, events }`, as `encode` takes them. */
export function arbitraryDump(kind?, maxLength = 40) {
  return fc
    .constantFrom(...FORMATS.filter((format) => !kind || format.kind === kind))
    .chain((format) => {
      const { symtabVersion, streamVersion } = format;
      const leading = [symbols.lua, symbols.trace, symbols.c].slice(0, symtabVersion);
      const isCpu = format.kind === 'sysprof';
      const inStream = streamVersion === (isCpu ? 2 : 3) ? leading : isCpu ? [symbols.c] : [];
      // Events are drawn from a few, so that the same bytes recur with definitions between them.
      const events = fc
        .array(isCpu ? sample : allocation(streamVersion), {
          minLength: 1,
          maxLength: isCpu ? 6 : 30,
          size: 'max',
        })
        .chain((pool) =>
          fc.array(fc.oneof({ arbitrary: fc.constantFrom(...pool), weight: 6 }, ...inStream), {
            maxLength,
            size: 'max',
          }),
        );
      return fc.record({
        format: fc.constant(format),
        symbols: fc.array(fc.oneof(...leading), { maxLength: 10 }),
        events,
      });
    });
}

/** The bytes in chunks whose sizes go round the given ones. */
export function split(bytes, sizes) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
  }
  return chunks;
}

export const arbitraryChunkSizes = fc.array(fc.integer({ min: 1, max: 40 }), {
  minLength: 1,
  maxLength: 5,
});

export async function* streamOf(chunks) {
  yield* chunks;
}
