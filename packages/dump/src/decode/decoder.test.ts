import fc from 'fast-check';
import {
  arbitraryChunkSizes,
  arbitraryDump,
  split,
} from '../../../../test/support/arbitrary-dumps';
import { encode, MEMPROF, SYSPROF } from '../../../../test/support/encoder';
import { SymtabModel } from '../../../../test/support/symtab-model';
import { Decoder } from '../events/event-decoder';

function decode(chunks, options?) {
  const decoder = new Decoder(options);
  const events = [...chunks.flatMap((chunk) => decoder.push(chunk)), ...decoder.end()];
  return { events, warnings: decoder.warnings, format: decoder.format };
}

const hex = (address) => `0x${address.toString(16)}`;

/** The events that a dump must give, worked out from what was encoded. */
function expectedEvents({ symbols, events }) {
  const model = new SymtabModel();
  const locate = (place) => {
    if ('lua' in place) {
      return {
        kind: 'lua',
        address: hex(place.lua),
        line: place.line,
        name: model.luaName(place.lua, place.line),
      };
    }
    if ('c' in place)
      return { kind: 'native', address: hex(place.c), name: model.nativeName(place.c) };
    if ('trace' in place)
      return { kind: 'trace', number: place.trace, name: model.traceStart(place.trace) };
    if ('builtin' in place)
      return { kind: 'builtin', id: place.builtin, name: model.frameName(place) };
    return { kind: 'internal' };
  };
  return [...symbols, ...events].flatMap((event) => {
    if (model.define(event)) return [];
    const {
      type,
      site,
      state,
      lua = [],
      host = [],
      trace,
      address,
      size,
      oldAddress,
      oldSize,
    } = event;
    const common = { type, offset: expect.any(Number) };
    if (type === 'alloc') return { ...common, site: locate(site), address: hex(address), size };
    if (type === 'free')
      return { ...common, site: locate(site), address: hex(oldAddress), size: oldSize };
    if (type === 'realloc') {
      return {
        ...common,
        site: locate(site),
        oldAddress: hex(oldAddress),
        oldSize,
        address: hex(address),
        size,
      };
    }
    return {
      ...common,
      vmstate: state,
      lua: lua.map(locate).reverse(),
      host: host.map((c) => locate({ c })).reverse(),
      trace: trace && locate({ trace }),
    };
  });
}

test('every version gives back what was encoded, wherever the chunks are split', () => {
  fc.assert(
    fc.property(arbitraryDump(), arbitraryChunkSizes, (dump, sizes) => {
      const { bytes } = encode(dump.format, dump.symbols, dump.events);
      const whole = decode([bytes]);
      expect(whole).toEqual({ events: expectedEvents(dump), warnings: [], format: dump.format });
      expect(decode(split(bytes, sizes))).toEqual(whole);
    }),
    { seed: 3, numRuns: 400 },
  );
});

test('damaged bytes also give the same, wherever the chunks are split', () => {
  const attempt = (chunks) => {
    try {
      return decode(chunks);
    } catch (error) {
      return [error.name, error.code];
    }
  };
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 13, 0x6c, 0x80, 0xff)), {
    minLength: 1,
    maxLength: 3,
  });
  fc.assert(
    fc.property(arbitraryDump(), arbitraryChunkSizes, edits, (dump, sizes, changes) => {
      const { bytes } = encode(dump.format, dump.symbols, dump.events);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      expect(attempt(split(bytes, sizes))).toEqual(attempt([bytes]));
    }),
    { seed: 4, numRuns: 400 },
  );
});

test('events tell where they start, and symbols are given on request', () => {
  const symbols = [{ type: 'lua', address: 0x1000, chunk: '@a\n.lua', line: 3 }];
  const events = [
    { type: 'trace', number: 7, address: 0x1000, line: 4 },
    { type: 'alloc', site: { trace: 7 }, address: 2n ** 64n - 1n, size: 16 },
  ];
  const { bytes, streamStart, ends } = encode(MEMPROF, symbols, events);
  expect(decode([bytes], { symbols: true }).events).toEqual([
    { type: 'symbol', offset: 7, kind: 'lua', address: '0x1000', name: '@a\\x0A.lua', line: 3 },
    { type: 'symbol', offset: streamStart, kind: 'trace', address: '0x1000', number: 7, line: 4 },
    {
      type: 'alloc',
      offset: ends[0],
      site: { kind: 'trace', number: 7, name: 'a\\x0A.lua:4' },
      address: '0xffffffffffffffff',
      size: 16,
    },
  ]);
});

test('a trace in the leading table may come before its function', () => {
  const symbols = [
    { type: 'trace', number: 1, address: 0x1000, line: 5 },
    { type: 'lua', address: 0x1000, chunk: '@warm.lua', line: 4 },
  ];
  const { bytes } = encode(SYSPROF, symbols, [
    { type: 'sample', state: 'TRACE', trace: 1, lua: [{ lua: 0x1000, line: 4 }] },
  ]);
  expect(decode([bytes]).events[0].trace.name).toBe('warm.lua:5');
});

test("a library without symbols is named by its path, though it has the leading table's header", () => {
  const library = Buffer.from([0x01, 0x80, 0x20, 9, ...Buffer.from('/lib/x.so')]);
  const { bytes, streamStart } = encode(
    MEMPROF,
    [],
    [{ type: 'alloc', site: { c: 0x1234 }, address: 0x9000, size: 8 }],
  );
  const { events, warnings } = decode([
    bytes.subarray(0, streamStart),
    library,
    bytes.subarray(streamStart),
  ]);
  expect([events[0].site.name, warnings]).toEqual(['/lib/x.so', []]);
});

test('a name and a stack far larger than a chunk are read whole', () => {
  const chunk = `@${'x'.repeat(1_000_000)}`;
  const lua = Array(65_500).fill({ lua: 0x1000, line: 1 });
  const { bytes } = encode(
    SYSPROF,
    [{ type: 'lua', address: 0x1000, chunk, line: 1 }],
    [{ type: 'sample', state: 'LFUNC', lua }],
  );
  const [sample] = decode(split(bytes, [100])).events;
  expect([sample.lua.length, sample.lua[0].name.length]).toEqual([65_500, 1_000_002]);
});
