import { HEAD_SIZE, kindOfFile, LjprofError, type Warning } from '@ljprof/base';
import type { Chunks } from '../bytes/chunks';
import { peek, type Peeked } from '../bytes/peek';
import { ThreadSharer } from '../bytes/thread-sharer';
import { type Compression, PORTABLE_DECOMPRESSORS } from '../compression/decompressors';
import type { InputContext } from './context';

/** A file or stream as it is stored: perhaps compressed, perhaps an archive. */
export interface StoredInput {
  /** What it is called in errors, warnings and titles. It must be printable. */
  readonly name: string;
  readonly chunks: Chunks;
  /** How many layers of compression and archives it came out of. */
  readonly layers?: number;
}

/** A gzip file can hold itself. */
const MOST_LAYERS = 8;

interface CompressionFault {
  readonly error: LjprofError;
  readonly layer: number;
  /** How many bytes the layer had given. */
  readonly offset: number;
}

const isLoss = ({ code }: Warning): boolean => code === 'cut' || code === 'damaged';

/** An input's bytes, uncompressed. A fault in the compression loses some of them, and is told later. */
export class Input {
  readonly name: string;
  /** Those that it came out of, and once it is open, its own too. */
  layers: number;
  private readonly faults: CompressionFault[] = [];
  private hasSettled = false;
  /** The stored bytes, and then what each layer of compression gives. */
  private readonly opened: Chunks[];

  constructor(
    stored: StoredInput,
    private readonly context: InputContext,
  ) {
    this.name = stored.name;
    this.layers = stored.layers ?? 0;
    this.opened = [stored.chunks];
  }

  /** Whether its compression had no fault, so far. */
  get isWhole(): boolean {
    return this.faults.length === 0;
  }

  /** Gives the bytes inside all compression, with enough of a head to tell their kind. */
  async open(): Promise<Peeked> {
    for (let [chunks] = this.opened; this.layers <= MOST_LAYERS; this.layers++) {
      const peeked = await peek(chunks, HEAD_SIZE);
      const kind = kindOfFile(peeked.head);
      if (kind !== 'gzip' && kind !== 'zstd') return peeked;
      this.opened.push((chunks = this.decompressed(peeked.chunks, kind, this.layers)));
    }
    const message = `it is compressed or archived more than ${MOST_LAYERS} times over; unpack it first`;
    throw new LjprofError('over-limit', message, { source: this.name });
  }

  /** Lets go of the source, wherever reading has come to. */
  async close(): Promise<void> {
    for (const chunks of this.opened.toReversed()) await chunks.return();
  }

  /** The error to give for one that came from decoding: bad compression may be its real cause. */
  explain(error: unknown): unknown {
    const isOwn = error instanceof LjprofError && error.source === this.name;
    if (this.isWhole || !isOwn || this.hasSettled || error.code === 'unknown-version') return error;
    const [{ error: fault, offset }] = this.faults;
    const { code, message } = fault;
    const advice = code === 'over-limit' ? '' : ', before the first event; copy the file again';
    return new LjprofError(code, message + advice, { source: this.name, offset });
  }

  /** The decoder's warnings with the input's own. Under `strict`, throws the first that tells of a loss. */
  settle(decoded: readonly Warning[]): Warning[] {
    this.hasSettled = true;
    const own = this.faults
      .filter((fault) => !this.isToldIn(decoded, fault))
      .map((fault) => this.warningOf(fault));
    const warnings = [...own, ...decoded];
    const loss = warnings.find(isLoss);
    if (loss && this.context.strict) {
      throw new LjprofError(loss.code as 'cut' | 'damaged', loss.message.split('; ', 1)[0], loss);
    }
    return warnings;
  }

  private async *decompressed(packed: Chunks, compression: Compression, layer: number): Chunks {
    const { decompressors = PORTABLE_DECOMPRESSORS, signal, isCommand } = this.context;
    const { decompressJoined } = await import('../compression/joined');
    // A few bytes can give gigabytes, with no read of the source in between.
    const sharer = new ThreadSharer(signal);
    let offset = 0;
    const onFault = (error: LjprofError): void => this.noteFault({ error, layer, offset });
    const decompress = decompressors[compression];
    for await (const chunk of decompressJoined(packed, compression, decompress, onFault)) {
      if (!isCommand) await sharer.pauseIfDue();
      offset += chunk.length;
      yield chunk;
    }
  }

  private noteFault(fault: CompressionFault): void {
    const previous = this.faults.at(-1);
    const isInsideCut = previous?.error.code === 'cut' && previous.layer < fault.layer;
    if (fault.error.code !== 'cut' || !isInsideCut) this.faults.push(fault);
  }

  private isToldIn(decoded: readonly Warning[], fault: CompressionFault): boolean {
    if (fault.error.code !== 'cut') return false;
    if (fault === this.faults.at(-1) && decoded.at(-1)?.code === 'cut') return true;
    return decoded.some(({ code, offset }) => code === 'cut' && offset === fault.offset);
  }

  private warningOf({ error: { code, message }, offset }: CompressionFault): Warning {
    const doubt = code === 'damaged' ? ', some of which may be wrong' : '';
    return {
      code: code === 'cut' ? 'cut' : 'damaged',
      message: `${message}; it gave ${offset} bytes${doubt}`,
      offset,
      source: this.name,
    };
  }
}
