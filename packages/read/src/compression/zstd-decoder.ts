import { bytesOfBase64, LjprofError } from '@ljprof/base';
import { cutData, damagedData } from './faults';
import { ZSTD_MODULE } from './zstd.generated';

/** The reference library's C interface. Every number that is not a size is an address in `memory`. */
interface Library {
  readonly memory: WebAssembly.Memory;
  malloc(size: number): number;
  ZSTD_createDCtx(): number;
  /** Gives how many bytes it wants next, 0 at the end of a frame, or an error's code negated. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

const BLOCK_SIZE = 128 * 1024;
const BLOCK_HEADER_SIZE = 3;
/** `ZSTD_inBuffer` and `ZSTD_outBuffer` are each an address, a size and a position. */
const BUFFER_FIELDS = 3;
const POSITION = 2;

/** By the codes of zstd_errors.h. */
const MOST_ERRORS = 120;
const WINDOW_TOO_LARGE = 16;
const REASONS: Readonly<Record<number, string>> = {
  10: 'other data follows a frame',
  22: 'its checksum is wrong',
  32: 'it needs a dictionary',
};

let compiled: WebAssembly.Module | undefined;

function instantiate(): Library {
  compiled ??= new WebAssembly.Module(bytesOfBase64(ZSTD_MODULE));
  const env = { emscripten_notify_memory_growth: (): void => undefined };
  return new WebAssembly.Instance(compiled, { env }).exports as unknown as Library;
}

function errorOf(code: number): LjprofError {
  if (code !== WINDOW_TOO_LARGE) return damagedData('zstd', REASONS[code] ?? 'a block is corrupt');
  const advice = 'unpack it with `zstd -d --long=31`';
  return new LjprofError('over-limit', `the zstd data needs a window of over 128 MiB; ${advice}`);
}

/** The reference zstd decoder. Each has a memory of its own, so that a large window goes with it. */
export class ZstdDecoder {
  private readonly library = instantiate();
  private readonly context = this.library.ZSTD_createDCtx();
  private readonly input = this.library.malloc(BLOCK_SIZE);
  private readonly output = this.library.malloc(BLOCK_SIZE);
  private readonly buffers = this.library.malloc(2 * 4 * BUFFER_FIELDS);
  private wanted = 0;

  /** Gives each block that the bytes complete. Its memory is used again for the next. */
  *push(packed: Uint8Array): Iterable<Uint8Array> {
    for (let at = 0; at < packed.length;) {
      // A call that fails loses its output, so a block goes in without the header of the next.
      const size = Math.min(Math.max(this.wanted - BLOCK_HEADER_SIZE, 1), BLOCK_SIZE);
      const { taken, block } = this.step(packed.subarray(at, at + size));
      at += taken;
      if (block.length > 0) yield block;
    }
  }

  /** Throws if the last frame is unfinished. */
  end(): void {
    if (this.wanted > 0) throw cutData('zstd');
  }

  private step(piece: Uint8Array): { taken: number; block: Uint8Array } {
    const { library, context, input, output, buffers } = this;
    // A view does not outlast a call, in which the memory may grow.
    const fields = (): Uint32Array =>
      new Uint32Array(library.memory.buffer, buffers, 2 * BUFFER_FIELDS);
    new Uint8Array(library.memory.buffer).set(piece, input);
    fields().set([output, BLOCK_SIZE, 0, input, piece.length, 0]);
    const result = library.ZSTD_decompressStream(context, buffers, buffers + 4 * BUFFER_FIELDS);
    if (result < 0 && result > -MOST_ERRORS) throw errorOf(-result);
    this.wanted = result >>> 0;
    const after = fields();
    return {
      taken: after[BUFFER_FIELDS + POSITION],
      block: new Uint8Array(library.memory.buffer, output, after[POSITION]),
    };
  }
}
