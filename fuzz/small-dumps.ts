import { Decoder } from '@ljprof/dump';
import { arbitraryDump } from '../test/support/arbitrary-dumps';
import { encode, SYSPROF } from '../test/support/encoder';
import fc from 'fast-check';
import { gunzipSync } from 'node:zlib';
import { readFileSync } from 'node:fs';

const REAL_SAMPLES = 12;

/** Some real samples, with only the symbols that they need, so that joining has work to do. */
export function excerpt(name: string, skip: number, count = REAL_SAMPLES): Uint8Array {
  const events = new Decoder({ symbols: true }).push(
    gunzipSync(readFileSync(`test-data/${name}.bin.gz`)),
  );
  const samples = events.filter(({ type }) => type === 'sample').slice(skip, skip + count);
  const used = new Set(
    samples.flatMap(({ lua, host }) =>
      [...lua, ...host].flatMap((frame) => [frame.name, frame.address]),
    ),
  );
  const symbols = events
    .filter(
      ({ type, kind, name, address }) =>
        type === 'symbol' && used.has(kind === 'native' ? name : address),
    )
    .map((symbol) => ({
      ...symbol,
      type: symbol.kind === 'native' ? 'c' : symbol.kind,
      address: BigInt(symbol.address),
      chunk: symbol.name,
    }));
  const frameOf = ({ kind, address, line, id }) =>
    kind === 'lua'
      ? { lua: BigInt(address), line }
      : kind === 'native'
        ? { c: BigInt(address) }
        : { builtin: id };
  const recorded = samples.map(({ vmstate, lua, host, trace }) => ({
    type: 'sample',
    state: vmstate,
    trace: trace?.number,
    lua: lua.map(frameOf).reverse(),
    host: host.map(({ address }) => BigInt(address)).reverse(),
  }));
  return encode(SYSPROF, symbols, recorded).bytes;
}

/** Dumps of every version, of a few KB at most, so that an edit often lands on something that matters. */
export function smallDumps(): Uint8Array[] {
  const random = fc.sample(arbitraryDump(), { seed: 1, numRuns: 20 });
  return [
    ...random.map(({ format, symbols, events }) => encode(format, symbols, events).bytes),
    ...[0, 500, 1000, 1500].map((skip) => excerpt('tarantool/cpu-shop', skip)),
    excerpt('luajit/cpu-sandwich', 0),
    excerpt('luajit/cpu-names', 0),
  ];
}
