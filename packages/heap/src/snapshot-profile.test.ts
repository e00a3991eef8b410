import { diffProfiles, findHolders, totalOf } from '@ljprof/profile';
import { HeapStream, smallSnapshot } from '../../../test/support/heap-stream';
import { checkValid } from '../../../test/support/valid-profile';
import { snapshotProfile } from './snapshot-profile';
import { Definition, Kind, Operation, Root } from './stream/records';
import { SnapshotReader } from './stream/snapshot-reader';

function read(bytes, pieceSize = bytes.length) {
  const reader = new SnapshotReader('heap');
  for (let at = 0; at < bytes.length; at += pieceSize)
    reader.push(bytes.subarray(at, at + pieceSize));
  return checkValid(snapshotProfile(reader.end(), 'heap'));
}

const holdersOf = (bytes) =>
  Object.fromEntries(findHolders(read(bytes)).map(({ path, bytes }) => [path, bytes]));
const range = (from, count) => Array.from({ length: count }, (_, at) => from + at);

test('each holder has what it retains, and what two share is given to both', () => {
  expect(holdersOf(smallSnapshot())).toMatchObject({
    'fibers in M.get: local body': 5000,
    'get: upvalue cache': 48 + 1000 + 24 + 500,
    'shared by by_id[*] and by_name[*]': 450,
    by_id: 100,
    by_name: 100,
  });
  expect(findHolders(read(smallSnapshot()), 'pinned_space')).toMatchObject([
    { path: 'get: upvalue cache', tupleBytes: 70_000, at: 'app.lua:7' },
  ]);
});

test('pieces of any size give the same profile', () => {
  for (const size of [1, 2, 7]) expect(read(smallSnapshot(), size)).toEqual(read(smallSnapshot()));
});

test('a stream that is cut anywhere gives what it has, and says so', () => {
  const whole = smallSnapshot();
  const totals = [];
  for (let length = 1; length < whole.length; length++) {
    try {
      const profile = read(whole.subarray(0, length));
      expect([profile.inputs[0].complete, profile.warnings[0].code]).toEqual([false, 'cut']);
      totals.push(totalOf(profile));
    } catch (error) {
      expect([error.code, totals]).toEqual(['cut', []]);
    }
  }
  expect(totals.at(-1)).toBe(totalOf(read(whole)));
  expect(new Set(totals).size).toBeGreaterThan(10);
});

test('damage ends the reading, and what came before is kept', () => {
  const profile = read(
    new HeapStream().globals(1, { kept: 2 }).table(2, 64).object(3, 15, 8).table(4, 64).end(),
  );
  expect(totalOf(profile)).toBe(64);
  expect(profile.warnings).toMatchObject([
    { code: 'damaged', message: expect.stringContaining('impossible type') },
  ]);
});

test.each([
  ['ljprof heap 3\n', 'unknown-version'],
  ['ljprof heap 1\r\n', 'damaged'],
])('the header %j is refused', (header, code) => {
  expect(() => read(Buffer.from(header))).toThrow(expect.objectContaining({ code }));
});

test('a table that was read again counts as it was the last time', () => {
  const stream = new HeapStream().globals(1, { map: 2 }).table(2, 100, [3, 4, 5]);
  for (const id of [3, 4, 5]) stream.table(id, 1000);
  expect(holdersOf(stream.table(2, 200, [4]).end())).toEqual({ map: 1200 });
});

test('a string at the address of a freed table holds nothing of that table', () => {
  const stream = new HeapStream().globals(1, { map: 2 }).table(2, 100, [3]).table(3, 50, [4]);
  stream
    .table(4, 1000)
    .table(2, 100, [3])
    .numbers(Operation.String + 16 * 30);
  expect(holdersOf(stream.end())).toEqual({ map: 130 });
});

test('a string and the freed table whose address it has both count, each for its own holder', () => {
  const stream = new HeapStream().globals(1, { old: 2, newer: 3 });
  stream.table(2, 0, [9]).table(9, 50, [4]).table(4, 1000);
  stream.table(3, 0, [9]).numbers(Operation.String + 16 * 30);
  expect(holdersOf(stream.end())).toEqual({ old: 1050, newer: 30 });
});

test('an object that is born at the address of a freed one is another object', () => {
  const stream = new HeapStream().globals(1, { old: 2, newer: 3, newest: 4 });
  stream.table(2, 0, [9]).table(9, 1000).record(Operation.End, 9);
  stream.table(3, 0, [9]).table(9, 2000).record(Operation.End, 9);
  stream.table(4, 0, [9]).table(9, 3000);
  expect(holdersOf(stream.end())).toEqual({ old: 1000, newer: 2000, newest: 3000 });
});

describe('an object that was freed before it was read', () => {
  function lossIn(stream) {
    const { warnings } = read(stream.define(Definition.Fact, 'freedUnread', 1).end());
    return warnings.map(({ message }) => message.replace(/.*however large: /, ''));
  }
  const holder = () => new HeapStream().globals(1, { state: 2 }).table(2, 100, { rows: 3 });
  function records(lost) {
    const stream = new HeapStream().globals(1, { users: 2 }).table(2, 100, range(1000, 500));
    for (const id of range(1000, 500)) stream.table(id, 100, { roles: id + 1000 });
    for (const id of range(2000, 500 - lost)) stream.table(id, 100);
    return stream;
  }

  test('is a loss, unless its holder is read again or it is the agent', () => {
    expect(lossIn(holder())).toEqual(['state']);
    expect(lossIn(holder().table(2, 100, { rows: 4 }).table(4, 100))).toEqual([]);
    expect(lossIn(holder().define(Definition.Fact, 'leftOut', 3))).toEqual([]);
  });

  test('makes the amount of its holder a lower bound', () => {
    const [{ holds }] = findHolders(read(holder().define(Definition.Fact, 'freedUnread', 1).end()));
    expect(holds).toMatch(/; at least, /);
  });

  test('matters among records only if many lost one or it waited long, and in a list always', () => {
    expect([lossIn(records(2)), lossIn(records(20))]).toEqual([[], ['users[*]']]);
    const waited = records(2).define(Definition.Fact, 'freedAfterLongWait', 1);
    expect(lossIn(waited)).toEqual(['users[*]']);
    const list = new HeapStream().globals(1, { queue: 2 });
    for (const id of range(2, 500)) list.table(id, 100, { next: id + 1 });
    expect(lossIn(list)).toEqual(['queue']);
  });
});

test('a message stays with the registry if nothing else leads to its channel', () => {
  const stream = new HeapStream().globals(1, { inbox: 3 }).record(Operation.Root, 2, Root.Registry);
  stream.table(2, 0, [4, 6]).table(4, 1000).table(6, 2000, [5]);
  stream.object(3, Kind.Userdata, 0, 1).record(Operation.Element, 4);
  stream.object(5, Kind.Userdata, 0, 1).record(Operation.Element, 6);
  expect(holdersOf(stream.end())).toEqual({ inbox: 1000, '[registry]': 2000 });
});

test.each([
  ['fields', (next) => ({ next })],
  ['alternating fields', (next) => (next % 2 ? { odd: next } : { even: next })],
  ['arrays', (next) => [next]],
])('a list that is linked by %s is one holder, on a short path', (_, link) => {
  const stream = new HeapStream().globals(1, { queue: 2 });
  for (const id of range(2, 30_000)) stream.table(id, 100, link(id + 1));
  const profile = read(stream.end());
  expect(profile.frames.length).toBeLessThan(8);
  expect(findHolders(profile)).toMatchObject([
    {
      path: expect.stringMatching(/^queue/),
      bytes: expect.closeTo(3e6, -3),
      holds: expect.stringMatching(/\d\d,\d{3} tables/),
    },
  ]);
});

test("a container's large tables are holders, and the fields of its small records are not", () => {
  const stream = new HeapStream()
    .globals(1, { tenants: 2, users: 3 })
    .table(2, 64, range(10, 3))
    .table(3, 64, range(1000, 500));
  for (const id of range(10, 3)) stream.table(id, 64, { cache: id + 10 }).table(id + 10, 50_000);
  for (const id of range(1000, 500))
    stream.table(id, 64, { roles: id + 1000 }).table(id + 1000, 136);
  expect(holdersOf(stream.end())).toEqual({ 'tenants[*].cache': 150_000, users: 100_064 });
});

test('a variable that points to a table for a moment does not move it', () => {
  const stream = () =>
    new HeapStream().globals(1, { sessions: 2 }).table(2, 1000, [3]).table(3, 1000);
  const borrowed = stream()
    .record(Operation.Root, 9, Root.MainThread)
    .object(9, Kind.Thread, 0)
    .record(Operation.Local, 2, 0)
    .record(Operation.Local, 3, 0);
  const { changes } = diffProfiles(read(stream().end()), read(borrowed.end()));
  expect(changes.filter(({ before, after }) => before !== after)).toEqual([]);
});

test('a diff gives all that a container has gained as one amount, and entries that took no bytes', () => {
  function heap(count) {
    const stream = new HeapStream()
      .globals(1, { sessions: 2, times: 3, large: 4 })
      .table(4, 2 ** 31);
    stream.table(2, 1000, range(100, count)).object(3, Kind.Table, 8000, count);
    for (const id of range(100, count))
      stream.table(id, 100, { roles: id + 1000 }).table(id + 1000, 50);
    return read(stream.end());
  }
  const { changes, absolute } = diffProfiles(heap(600), heap(660));
  expect(absolute).toBe(true);
  expect(changes[0]).toMatchObject({
    name: 'sessions',
    before: 91_000,
    after: 100_000,
    noise: false,
  });
  expect(changes.find(({ name }) => name === 'times')).toMatchObject({
    after: 8000,
    newEntries: 60,
  });
});
