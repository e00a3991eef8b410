import { Encoder, MEMPROF } from './encoder';

const BLOCKS_IN_STEP = 200;
const BYTES_BETWEEN_STEPS = 1024;

/**
 * A heap with LuaJIT's kind of collector, which records itself as memprof does: a cycle starts when
 * the heap has doubled, sweeps the newest blocks first, a few at a time, and frees a block that has
 * a finalizer only in the cycle after it died. Sites are lines of `app.lua`.
 */
export class SimulatedVm {
  /** Oldest first. Each knows how many sweeps it has outlived. */
  blocks = [];
  freed = [];
  unswept = [];
  nextAddress = 0x10000000;
  debt = 0;
  clock = 0;

  /** `baseBytes` is the heap from before the recording, which sets the length of a cycle. */
  constructor(baseBytes, symbols = []) {
    this.encoder = new Encoder(MEMPROF).open([
      { type: 'lua', address: 0x1000, chunk: '@app.lua', line: 0 },
      ...symbols,
    ]);
    this.baseBytes = this.bytes = baseBytes;
    this.threshold = 2 * baseBytes;
  }

  /** A block that lives until its `isDead` is set. With `at`, its site is in one of the other `symbols`. */
  allocate(line, size, properties = {}) {
    if (this.unswept.length === 0 && this.bytes >= this.threshold) this.mark();
    if (this.unswept.length > 0 && (this.debt += size) >= BYTES_BETWEEN_STEPS)
      this.sweep(BLOCKS_IN_STEP);
    const block = {
      site: `app.lua:${line}`,
      address: (this.nextAddress += 256),
      size,
      birth: this.clock,
      outlived: 0,
      ...properties,
    };
    this.encoder.event({
      type: 'alloc',
      site: block.at ?? { lua: 0x1000, line },
      address: block.address,
      size,
    });
    this.blocks.push(block);
    this.bytes += size;
    this.clock += size;
    return block;
  }

  /** A block from before the recording. Add them all before the first allocation. */
  addOlder(size, properties = {}) {
    const block = { address: (this.nextAddress += 256), size, outlived: 0, ...properties };
    this.blocks.push(block);
    this.bytes += size;
    this.threshold += 2 * size;
    return block;
  }

  /** As a table's array grows, in place. */
  resize(block, size) {
    const { address, size: oldSize } = block;
    const site = block.at ?? { lua: 0x1000, line: Number(block.site.split(':')[1]) };
    this.encoder.event({ type: 'realloc', site, oldAddress: address, oldSize, address, size });
    this.bytes += size - oldSize;
    this.clock += size;
    block.size = size;
  }

  mark() {
    this.unswept = this.blocks.map((block) => ({ block, wasDead: block.isDead }));
  }

  sweep(count) {
    this.debt = 0;
    for (const { block, wasDead } of this.unswept.splice(-count).reverse()) {
      if (wasDead && !block.hasFinalizer) {
        this.encoder.event({ type: 'free', oldAddress: block.address, oldSize: block.size });
        this.bytes -= block.size;
        block.isFreed = true;
        this.freed.push(block);
      } else {
        block.outlived++;
        if (wasDead) block.hasFinalizer = false;
      }
    }
    if (this.unswept.length > 0) return;
    this.blocks = this.blocks.filter(({ isFreed }) => !isFreed);
    this.threshold = 2 * this.bytes;
  }

  collectGarbage() {
    this.sweep(Infinity);
    this.mark();
    this.sweep(Infinity);
  }

  get live() {
    return this.blocks.filter(({ isFreed }) => !isFreed);
  }

  stop() {
    return this.encoder.close().take();
  }
}
