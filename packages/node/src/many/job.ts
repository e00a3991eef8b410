import { type Gathered, Gathering } from '@ljprof/read';
import { type AnySource, nameOf } from '../input/source';
import { type ReadOptions, readSource } from '../reading/read-profile';
import type { Queue } from './queue';

export interface Job {
  readonly queue: Queue;
  /** What the queue's numbers stand for. */
  readonly files: readonly AnySource[];
  /** Streams and bytes, which come first and have negative numbers. */
  readonly local?: readonly AnySource[];
  readonly options: ReadOptions;
  readonly onBytes: (count: number) => void;
}

/** One thread's share of the work: the local inputs, and then files until the queue has no more. */
export async function runJob({
  queue,
  files,
  local = [],
  options,
  onBytes,
}: Job): Promise<Gathered> {
  const gathering = new Gathering(options);
  async function read(source: AnySource, index: number): Promise<void> {
    let counted = 0;
    const onProgress: ReadOptions['onProgress'] = ({ bytesRead }) => {
      onBytes(bytesRead - counted);
      counted = bytesRead;
    };
    const { kind, failure } = await gathering.add(index, nameOf(source), () =>
      readSource(source, { ...options, onProgress }),
    );
    if (kind) queue.noteKind(kind);
    if (failure?.isFatal) queue.stop();
  }

  for (const [index, source] of local.entries()) await read(source, index - local.length);
  for (let index = queue.take(); index !== undefined; index = queue.take()) {
    await read(files[index], index);
  }
  return gathering.finish();
}
