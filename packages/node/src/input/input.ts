import { LjprofError, type Warning } from '@ljprof/base';
import { type Chunks, peek } from '@ljprof/read';
import { nameOf, openSource, type Source } from './source';

/** How far reading has come, in bytes of the source as it is stored. */
export interface Progress {
  readonly bytesRead: number;
  /** Not known for a pipe or a stream. */
  readonly totalBytes?: number;
}

export interface InputOptions {
  /** Stops the work, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Called for each chunk that is read. */
  readonly onProgress?: (progress: Progress) => void;
  /** Makes a cut or damaged dump an error, where it would be a result with a warning. */
  readonly strict?: boolean;
}

/** A source's bytes, uncompressed. A fault in the compression ends them early, and is told later. */
export class Input {
  readonly name: string;
  private fault?: LjprofError;
  private length = 0;
  private canReadAgain = false;

  constructor(
    private readonly source: Source,
    private readonly options: InputOptions,
  ) {
    this.name = nameOf(source);
  }

  async *chunks(): Chunks {
    try {
      for await (const chunk of await this.decompressed()) {
        this.options.signal?.throwIfAborted();
        this.length += chunk.length;
        yield chunk;
      }
    } catch (error) {
      if (!(error instanceof LjprofError) || !['cut', 'damaged', 'over-limit'].includes(error.code))
        throw error;
      this.fault = error;
    }
  }

  /** The error to give for one that came from decoding: bad compression may be its real cause. */
  explain(error: unknown): unknown {
    if (!this.fault || !(error instanceof LjprofError)) return error;
    const { code, message } = this.fault;
    const advice = code === 'over-limit' ? '' : ', before the first event; copy the file again';
    return new LjprofError(code, message + advice, { source: this.name, offset: this.length });
  }

  /** The decoder's warnings with the input's own. Under `strict`, throws the first that tells of a loss. */
  settle(decoded: readonly Warning[]): Warning[] {
    const warnings = [...decoded];
    const { fault, length: offset, name: source } = this;
    const isToldAlready = fault?.code === 'cut' && decoded.at(-1)?.code === 'cut';
    if (fault && !isToldAlready) {
      const message = `${fault.message}; it gave ${offset} bytes${fault.code === 'damaged' ? ', some of which may be wrong' : ''}`;
      warnings.unshift({ code: fault.code === 'cut' ? 'cut' : 'damaged', message, offset, source });
    }
    const loss = warnings.find(({ code }) => code === 'cut' || code === 'damaged');
    if (loss && this.options.strict) {
      throw new LjprofError(loss.code as 'cut' | 'damaged', loss.message.split('; ', 1)[0], loss);
    }
    return warnings;
  }

  private async decompressed(): Promise<Chunks> {
    const { head, chunks } = await peek(this.storedChunks(), 4);
    const magic = Buffer.from(head.subarray(0, 4)).toString('hex');
    if (magic.startsWith('1f8b')) {
      const readAgain = async (): Promise<Chunks> =>
        (await openSource(this.source, this.options.signal)).chunks;
      return (await import('./gzip')).gunzip(chunks, this.canReadAgain ? readAgain : undefined);
    }
    // pzstd opens with a skippable frame.
    if (/^(28b5|5.2a4d18)/.test(magic)) return (await import('./zstd')).unzstd(chunks);
    return chunks;
  }

  private async *storedChunks(): Chunks {
    const { signal, onProgress } = this.options;
    signal?.throwIfAborted();
    const { chunks, totalBytes } = await openSource(this.source, signal);
    this.canReadAgain = totalBytes !== undefined;
    let bytesRead = 0;
    for await (const chunk of chunks) {
      bytesRead += chunk.length;
      onProgress?.({ bytesRead, totalBytes });
      yield chunk;
    }
  }
}

/** Gives a source's bytes to `read`, and adds what the input itself has to say to the outcome. */
export async function withInput<Result extends { readonly warnings: readonly Warning[] }>(
  source: Source,
  options: InputOptions,
  read: (name: string, chunks: Chunks) => Promise<Result>,
): Promise<Result> {
  const input = new Input(source, options);
  const chunks = input.chunks();
  let result: Result;
  try {
    result = await read(input.name, chunks);
  } catch (error) {
    await chunks.return();
    throw input.explain(error);
  }
  return { ...result, warnings: input.settle(result.warnings) };
}
