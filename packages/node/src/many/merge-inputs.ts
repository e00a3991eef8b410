import { availableParallelism } from 'node:os';
import { type Profile, ProfileMerger } from '@ljprof/profile';
import type { ReadOptions } from '../reading/read-profile';
import type { Inputs } from './inputs';
import { checkOutcomes, leakWarnings, skipWarnings, textWarnings } from './outcomes';
import { runJobs } from './pool';

/** Each job holds a dump's symbols and live heap, so a large machine should not start one a core. */
const MOST_JOBS_BY_DEFAULT = 8;

export async function mergeInputs(
  inputs: Inputs,
  jobs = Math.min(availableParallelism(), MOST_JOBS_BY_DEFAULT),
  options: ReadOptions,
): Promise<Profile> {
  const useful = inputs.paths.length + Math.min(inputs.local.length, 1);
  const results = await runJobs(inputs, Math.min(jobs, useful), options);
  const outcomes = results.flatMap((result) => result.outcomes).sort((a, b) => a.index - b.index);
  checkOutcomes(outcomes);

  const [first, ...others] = results.flatMap(({ profile }) => profile ?? []);
  const merger = new ProfileMerger(first);
  for (const profile of others) merger.add(profile);
  const merged = merger.finish();
  const mayShowLeaks = options.metric?.startsWith('survived_') ?? true;
  const leaks = mayShowLeaks ? leakWarnings(outcomes) : [];
  return {
    ...merged,
    warnings: [...skipWarnings(outcomes), ...textWarnings(outcomes), ...merged.warnings, ...leaks],
  };
}
