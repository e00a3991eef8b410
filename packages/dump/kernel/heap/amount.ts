// Bytes, and a count of blocks right after them, are changed by one instruction.

/** V8 makes a constant anew wherever it is used, and a load is quicker. */
const ONE_BLOCK = memory.data<f64>([0, 1], 16);

export class Amount {
  @inline static ofBlock(size: f64): v128 {
    return f64x2.replace_lane(v128.load(ONE_BLOCK), 0, size);
  }

  @inline static add(address: usize, amount: v128): void {
    v128.store(address, f64x2.add(v128.load(address), amount));
  }

  @inline static subtract(address: usize, amount: v128): void {
    v128.store(address, f64x2.sub(v128.load(address), amount));
  }
}
