import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import type { Warning } from '@ljprof/base';
import type { Address } from '@ljprof/remote';
import { archiveOf } from './archive';
import type { ProcessTarget, TargetOptions } from './options';
import { recordProcess } from './record-process';
import { recordServer } from './record-server';
import { Spool } from './spool';

/** Records a server or a process. `use` gets a function that gives the bytes of the `.ljprof` file. */
export async function recordTarget<Result>(
  target: Address | ProcessTarget,
  options: TargetOptions,
  use: (archive: () => AsyncIterable<Uint8Array>, warnings: readonly Warning[]) => Promise<Result>,
): Promise<Result> {
  const { output, signal } = options;
  signal?.throwIfAborted();
  // Before the server is touched, so that a folder that cannot be written costs it nothing.
  const data = await Spool.open(output ? dirname(output) : tmpdir(), output ?? tmpdir());
  try {
    const { description, sources, warnings } = await ('label' in target
      ? recordServer(target, options, data)
      : recordProcess(target, options, data));
    return await use(() => archiveOf(description, sources, data, options), warnings);
  } finally {
    await data.close();
  }
}
