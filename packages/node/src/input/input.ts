import type { Chunks, StoredInput } from '@ljprof/read';
import type { FileOptions } from './files';
import { type AnySource, nameOf, openSource } from './source';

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

/** A source's bytes as they are stored. Its chunks must be asked for, or it stays open. */
export async function openInput(
  source: AnySource,
  options: InputOptions & FileOptions,
): Promise<StoredInput & { readonly canReadAgain: boolean }> {
  const { signal, onProgress } = options;
  const { chunks, totalBytes } = await openSource(source, options);
  async function* withProgress(): Chunks {
    let bytesRead = 0;
    for await (const chunk of chunks) {
      bytesRead += chunk.length;
      onProgress?.({ bytesRead, totalBytes });
      signal?.throwIfAborted();
      yield chunk;
    }
  }
  return { name: nameOf(source), chunks: withProgress(), canReadAgain: totalBytes !== undefined };
}
