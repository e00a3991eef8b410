import { LjprofError } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import { combine } from '@ljprof/read';
import type { Source } from '../input/source';
import { holdStream } from '../input/streams';
import { type ReadOptions, readSource } from '../reading/read-profile';
import { listInputs } from './inputs';

export interface ReadManyOptions extends ReadOptions {
  /** How many dumps to read at once, each on its own thread; by default one a core, up to 8. */
  readonly jobs?: number;
  /** Ranges in times of day, as `filterProfile` takes them. Files of `watch` that lie outside them all are not read. */
  readonly during?: readonly string[];
}

/**
 * Reads dumps of one kind, or folders of them, and sums them. The result depends on neither their
 * order nor `jobs`. One that cannot be read is skipped with a warning, or under `strict` rejects.
 * A single dump gives what `readProfile` does; a sum has no `heap`, addresses or trace numbers.
 */
export async function readProfiles(
  sources: Source | readonly Source[],
  { jobs, during, ...options }: ReadManyOptions = {},
): Promise<Profile> {
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 1)) {
    throw new LjprofError('bad-option', 'jobs must be a whole number, 1 or more');
  }
  const given: readonly Source[] = Array.isArray(sources) ? sources : [sources];
  const letGo = given.map(holdStream);
  try {
    options.signal?.throwIfAborted();
    const inputs = await listInputs(given, during);
    const all = [...inputs.local, ...inputs.files];
    if (all.length === 0) throw new LjprofError('bad-option', 'name at least one dump to read');
    const profile =
      all.length === 1
        ? await readSource(all[0], options)
        : combine(await (await import('./pool')).runJobs(inputs, options, jobs));
    return { ...profile, warnings: [...inputs.warnings, ...profile.warnings] };
  } finally {
    for (const release of letGo) release();
  }
}
