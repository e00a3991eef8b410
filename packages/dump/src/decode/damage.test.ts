import fc from 'fast-check';
import { LjprofError } from '@ljprof/base';
import { arbitraryDump, split } from '../../../../test/support/arbitrary-dumps';
import { encode, FORMATS, MEMPROF, SYSPROF } from '../../../../test/support/encoder';
import { dumpBytes } from '../../../../test/support/files';
import { Decoder, PatientDecoder } from '../events/event-decoder';

function decode(...chunks) {
  const decoder = new Decoder({ name: 'dump.bin' });
  const events = [...chunks.flatMap((chunk) => decoder.push(chunk)), ...decoder.end()];
  return { events, warnings: decoder.warnings };
}

function errorOf(bytes) {
  try {
    decode(bytes);
  } catch (error) {
    expect(error).toBeInstanceOf(LjprofError);
    return error;
  }
  throw new Error('it was decoded');
}

const isEvent = ({ type }) => !['lua', 'c', 'trace'].includes(type);
const withoutOffsets = (events) => events.map((event) => ({ ...event, offset: 0 }));
const gcSample = { type: 'sample', state: 'GC', host: [0x400123] };
const alloc = { type: 'alloc', address: 0x9000, size: 8 };

describe.each(FORMATS)('$kind $streamVersion', (format) => {
  const dumps = fc
    .sample(arbitraryDump(format.kind), { seed: 5, numRuns: 40 })
    .filter((dump) => dump.format === format)
    .slice(0, 6)
    .map((dump) => ({ ...dump, ...encode(format, dump.symbols, dump.events) }));
  const eventsBefore = ({ events, ends }, cut) =>
    events.filter((event, index) => isEvent(event) && ends[index] <= cut).length;

  /** These endings are also those of other dumps, whole or cut elsewhere; docs/formats.md has them. */
  const isAmbiguous = ({ bytes, events, ends }, cut) =>
    format.kind === 'sysprof' &&
    ((bytes[cut - 1] === 0x80 && bytes[cut - 2] === 0) ||
      events.some(
        (event, index) =>
          event.nullFrame &&
          bytes.subarray(ends[index], cut).every((byte) => byte === 0) &&
          cut > ends[index] + 1,
      ));

  test('a cut at any byte gives exactly the events before it', () => {
    expect(dumps).toHaveLength(6);
    for (const dump of dumps) {
      const all = decode(dump.bytes).events;
      for (let cut = 1; cut < dump.bytes.length; cut++) {
        const bytes = dump.bytes.subarray(0, cut);
        if (cut < dump.streamStart) {
          expect(errorOf(bytes)).toMatchObject({ code: 'cut', offset: cut });
        } else if (!isAmbiguous(dump, cut)) {
          expect(decode(bytes)).toEqual({
            events: all.slice(0, eventsBefore(dump, cut)),
            warnings: [
              {
                code: 'cut',
                offset: cut,
                source: 'dump.bin',
                message: expect.stringContaining(`byte ${cut}`),
              },
            ],
          });
        }
      }
    }
  });

  test('a dump cut at any byte and joined to another by cat loses nothing else', () => {
    const [first, second] = dumps;
    const [ofFirst, ofSecond] = [first, second].map(({ bytes }) => decode(bytes).events);
    for (let cut = 7; cut <= first.bytes.length; cut++) {
      if (isAmbiguous(first, cut)) continue;
      const { events, warnings } = decode(
        ...split(Buffer.concat([first.bytes.subarray(0, cut), second.bytes]), [5]),
      );
      expect(withoutOffsets(events)).toEqual(
        withoutOffsets([...ofFirst.slice(0, eventsBefore(first, cut)), ...ofSecond]),
      );
      expect(warnings.map(({ code }) => code)).toEqual(cut < first.bytes.length ? ['cut'] : []);
    }
  });
});

describe('damage in the middle', () => {
  function withInserted(format, event, inserted) {
    const { bytes, ends } = encode(format, [], [event, event, event]);
    const parts = [bytes.subarray(0, ends[1]), Buffer.from(inserted), bytes.subarray(ends[1])];
    return { ...decode(...parts), offset: ends[1], unread: parts[1].length + parts[2].length };
  }

  test.each([
    ['an end mark has data after it', SYSPROF, gcSample, [0x80]],
    ['an end mark has data after it', MEMPROF, alloc, [0x80]],
    ['0x0d is not the header of an event', SYSPROF, gcSample, [13]],
    ['0x15 is not the header of an event', MEMPROF, alloc, [0x15]],
    ['0x07 is not the header of a Lua frame', SYSPROF, gcSample, [1, 7]],
    ['a number is longer than 64 bits', MEMPROF, alloc, [5, ...Array(9).fill(0xff), 2]],
    ['a name is longer than 64 MiB', MEMPROF, alloc, [12, 1, 0xff, 0xff, 0xff, 0xff, 0x7f]],
    ['the events give way to a run of zeros', SYSPROF, gcSample, Array(4096).fill(0)],
    ['a host stack runs on past 131072 frames', SYSPROF, gcSample, Array(200_000).fill(4)],
  ])('%s', (cause, format, event, inserted) => {
    const { events, warnings, offset, unread } = withInserted(format, event, inserted);
    expect(events).toHaveLength(2);
    expect(warnings).toEqual([
      {
        code: 'damaged',
        offset,
        source: 'dump.bin',
        message: `the dump is damaged at byte ${offset}: ${cause}; the events before it are kept, and ${unread} bytes were not read`,
      },
    ]);
  });

  test('a runaway Lua stack of 200 MB keeps the samples before it, in little memory', () => {
    const decoder = new Decoder();
    const events = decoder.push(encode(SYSPROF, [], [gcSample, gcSample]).bytes.subarray(0, -1));
    decoder.push(Buffer.from([1]));
    const frames = Buffer.alloc(1_000_000, Buffer.from([1, 0x80, 0x20, 5]));
    const before = process.memoryUsage().arrayBuffers;
    for (let megabyte = 0; megabyte < 200; megabyte++) events.push(...decoder.push(frames));
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(10e6);
    expect([...events, ...decoder.end()]).toHaveLength(2);
    expect(decoder.warnings[0].message).toMatch(
      /a Lua stack runs on past 131072 frames.*200000001 bytes were not read/,
    );
  });

  test.each([SYSPROF, MEMPROF])('the events after a hole of 100 MB are read: $kind', (format) => {
    const event = format === SYSPROF ? gcSample : alloc;
    const { bytes, ends } = encode(format, [], Array(600).fill(event));
    const hole = Array(100).fill(Buffer.alloc(1e6));
    const { events, warnings } = decode(
      bytes.subarray(0, ends[299]),
      ...hole,
      bytes.subarray(ends[299]),
    );
    expect(events.length).toBeGreaterThanOrEqual(596);
    expect(warnings[0].message).toMatch(/were skipped \(100,000,0\d\d in all\)/);
  });

  test('mode L may have any number of empty samples in a row', () => {
    const { bytes } = encode(SYSPROF, [], Array(5000).fill({ type: 'sample', state: 'INTERP' }));
    expect(decode(bytes).events).toHaveLength(5000);
  });

  test.each([
    ['a symbol', 123_722, 32],
    ['a sample', 126_837, 8],
  ])(
    'zeros that begin inside %s are a hole, though they end between two events',
    (_, at, length) => {
      const bytes = Buffer.from(dumpBytes('luajit/cpu-leaf')).fill(0, at, at + length);
      expect(decode(bytes).warnings).toMatchObject([{ code: 'damaged' }]);
    },
  );

  describe('a run of zeros', () => {
    const empty = (count) => Array(count).fill({ type: 'sample', state: 'INTERP' });
    const busy = (count, host) => Array(count).fill({ type: 'sample', state: 'GC', host });
    const read = (...parts) => {
      const { bytes } = encode(SYSPROF, [], parts.flat());
      const { events, warnings } = decode(bytes);
      const patient = new PatientDecoder({ name: 'dump.bin' });
      const inChunks = [
        ...split(bytes, [61]).flatMap((chunk) => patient.push(chunk)),
        ...patient.end(),
      ];
      expect([inChunks, patient.warnings]).toEqual([events, warnings]);
      return [events.filter(({ vmstate }) => vmstate === 'INTERP').length, warnings.length];
    };

    test.each([16, 100, 256])('of %i empty samples is a hole among host stacks', (count) => {
      expect(read(busy(1000, [0x400123]), empty(count), busy(50, [0x400123]))).toEqual([0, 1]);
    });

    test('is samples among host stacks that are often empty', () => {
      const often = [5, 10, 30].flatMap((count) => [...busy(1000, [0x400123]), ...empty(count)]);
      expect(read(often)).toEqual([45, 0]);
    });

    test.each([256, 2048])('of %i empty samples, whole sectors, is a hole in mode L', (count) => {
      expect(read(busy(3000), empty(2), busy(50), empty(count), busy(50))).toEqual([2, 1]);
    });

    test.each([16, 64])('of %i empty samples is a hole in a busy dump of mode L', (count) => {
      expect(read(busy(3000), empty(2), busy(50), empty(count), busy(50))).toEqual([2, 1]);
    });

    test('is samples in mode L where the server pauses all through', () => {
      const pauses = [20, 6, 100, 30].flatMap((count) => [...busy(1000), ...empty(count)]);
      expect(read(empty(6), pauses, busy(50))).toEqual([162, 0]);
    });

    test('is samples in mode L where the others are as long', () => {
      expect(read(busy(3000), empty(200), busy(50), empty(256), busy(50))).toEqual([456, 0]);
    });

    test('is samples in mode L where Lua only stopped for a while', () => {
      expect(read(busy(3000), empty(1000), busy(50))).toEqual([1000, 0]);
      expect(read(busy(3000), empty(1000))).toEqual([1000, 0]);
    });
  });

  test('a recording after a damaged one is still read', () => {
    const { bytes } = encode(MEMPROF, [], [alloc]);
    const { events, warnings } = decode(bytes, Buffer.from('junk'), bytes);
    expect([events.length, warnings.length]).toEqual([2, 1]);
  });
});

describe('input that gives nothing', () => {
  const { bytes } = encode(SYSPROF, [], [gcSample]);
  const changed = (at, value) => Buffer.from(bytes).fill(value, at, at + 1);

  test.each([
    ['empty', /first 8 MiB flush/, ''],
    ['not-a-dump', /this is text/, 'ljs is not enough\n'],
    ['not-a-dump', /ELF binary.*--binary/, '\x7fELF\x02\x01\x01\0\0'],
    ['not-a-dump', /LuaVela/, 'ujs\x01\0\0\0'],
    ['not-a-dump', /pprof profile/, '\x0a\x04\x08\x01\x10\x02\x12\x02\x10\x01\x32\x00\x32\x01a'],
    ['not-a-dump', /not a sysprof or memprof dump/, '\x89PNG\0\0\0\0'],
    ['unknown-version', /symbol table format version 4 is not known/, changed(3, 4)],
    ['unknown-version', /sysprof format version 5 is not known/, changed(11, 5)],
    ['damaged', /no sysprof or memprof stream follows/, changed(10, 0x78)],
    [
      'damaged',
      /byte 7, before its first event: 0x09 is not the header of a symbol/,
      changed(7, 9),
    ],
    ['cut', /inside its symbol table/, bytes.subarray(0, 9)],
  ])('%s: %s', (code, message, input) => {
    const error = errorOf(Buffer.from(input, 'latin1'));
    expect(error).toMatchObject({ code, source: 'dump.bin', offset: expect.any(Number) });
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain('\n');
  });
});
