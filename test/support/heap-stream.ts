// Writes the stream of a heap snapshot, as the agent does.
import { Definition, Kind, Operation, Root } from '../../packages/heap/src/stream/records';

export class HeapStream {
  bytes;
  lastIds = Array(16).fill(0);
  names = new Map();

  constructor(version = 2) {
    this.bytes = [...Buffer.from(`ljprof heap ${version}\n`)];
  }

  numbers(...numbers) {
    for (let number of numbers) {
      for (; number >= 128; number = Math.floor(number / 128))
        this.bytes.push(128 + (number % 128));
      this.bytes.push(number);
    }
    return this;
  }

  record(operation, id, ...operands) {
    const step = id - this.lastIds[operation];
    this.lastIds[operation] = id;
    const payload = (step < 0 ? -2 * step - 1 : 2 * step) + (operation === Operation.End ? 1 : 0);
    return this.numbers(operation + 16 * payload, ...operands);
  }

  define(kind, text, first = 0, second = 0, third = 0) {
    this.numbers(Operation.Definition + 16 * kind, first, second, third, text.length);
    this.bytes.push(...Buffer.from(text));
    return this;
  }

  object(id, kind, size, detail = 0) {
    return this.record(Operation.Object, id, kind + 16 * size, detail);
  }

  /** A table that holds ids, by name or as a list. A name is a string of no size. */
  table(id, size, held = {}) {
    this.object(id, Kind.Table, size, Object.keys(held).length);
    if (Array.isArray(held))
      return held.reduce((_, each) => this.record(Operation.Element, each), this);
    for (const [name, value] of Object.entries(held)) {
      if (!this.names.has(name)) {
        this.names.set(name, 2 ** 30 + this.names.size);
        this.define(Definition.Name, name, this.names.get(name));
      }
      this.record(Operation.Key, this.names.get(name)).numbers(Operation.String);
      if (value) this.record(Operation.Value, value);
    }
    return this;
  }

  globals(id, held) {
    return this.record(Operation.Root, id, Root.Globals).table(id, 0, held);
  }

  end() {
    return Uint8Array.from(
      this.define(Definition.Fact, 'stoppedBy done').numbers(Operation.End).bytes,
    );
  }
}

/** A little of every record. */
export function smallSnapshot(version = 2) {
  return new HeapStream(version)
    .define(Definition.Fact, 'server Tarantool 3')
    .define(Definition.Fact, 'luaHeap', 9000)
    .define(Definition.Chunk, '@app.lua', 1)
    .define(Definition.Function, 'M.get cache', 21, 1, 7)
    .define(Definition.Variable, '', 2, 21, 9)
    .define(Definition.Variable, 'body', 3, 21, 9)
    .define(Definition.CType, 'struct tuple &', 99)
    .globals(1, { by_id: 2, by_name: 3, get: 20 })
    .table(2, 100, [4, 5])
    .table(3, 100, [5, 4])
    .table(4, 200, { next: 5, tags: 6 })
    .table(5, 200, { next: 4, tags: 0 })
    .table(6, 50)
    .record(Operation.Metatable, 3)
    .object(20, Kind.Function, 40)
    .record(Operation.Code, 21)
    .record(Operation.Upvalue, 22)
    .object(21, Kind.Prototype, 300)
    .object(22, Kind.Upvalue, 48)
    .record(Operation.Content, 23)
    .table(23, 1000, [24])
    .object(24, Kind.CData, 24, 99)
    .record(Operation.Tuple, 25, 70_000, ...(version > 1 ? [0] : []))
    .record(Operation.More, 23, Kind.Table, 1)
    .record(Operation.Element, 26)
    .numbers(Operation.String + 16 * 500)
    .record(Operation.Root, 30, Root.Registry)
    .table(30, 64, [31])
    .object(31, Kind.Thread, 400, 2)
    .record(Operation.Local, 32, 3)
    .numbers(Operation.String + 16 * 5000)
    .record(Operation.End, 40)
    .record(Operation.Root, 40, Root.Finalizers)
    .object(40, Kind.Table, 0, 1)
    .record(Operation.Key, 24)
    .record(Operation.Value, 20)
    .end();
}
