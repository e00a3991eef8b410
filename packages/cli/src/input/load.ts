import type { VmState } from '@ljprof/base';
import { readProfiles } from '@ljprof/node';
import { chooseMetric, filterProfile, type Metric, type Profile } from '@ljprof/profile';
import type { Arguments } from '../call/command';
import type { PROFILE_OPTIONS } from '../call/options';
import { warn } from '../terminal/messages';
import { withProgress } from '../terminal/progress';
import { sourceOf } from './source-operand';

export type LoadArguments = Partial<Arguments<typeof PROFILE_OPTIONS>> & {
  readonly metric?: Metric;
};

export interface LoadOptions {
  /** The command uses one metric: `--metric`, or else the default. Work for the others is skipped. */
  readonly oneMetric?: boolean;
}

const FILTERS = ['focus', 'ignore', 'hide', 'state', 'frames'] as const;

/** The filters of a call as they were typed, or nothing. */
export function filtersOf(args: LoadArguments): string {
  return FILTERS.filter((name) => args[name])
    .map((name) => `--${name} ${args[name]}`)
    .join(' ');
}

/** Reads, names, merges and filters, with progress, and prints the warnings. */
export async function loadProfile(
  operands: readonly string[],
  args: LoadArguments,
  { oneMetric }: LoadOptions = {},
): Promise<Profile> {
  const read = await withProgress((onProgress) =>
    readProfiles(operands.map(sourceOf), {
      jobs: args.jobs,
      onProgress,
      metric: args.metric,
      heapAnalysis: !oneMetric || needsHeapAnalysis(args.metric),
      strict: args.strict,
      binaries: args.binary,
      debugDirs: args['debug-dir'],
      sourceRoots: args['source-root'],
    }),
  );
  chooseMetric(read, args.metric);
  const states = args.state?.flatMap((list) => list.toUpperCase().split(',')) as
    VmState[] | undefined;
  const profile = filterProfile(read, {
    focus: args.focus,
    ignore: args.ignore,
    hide: args.hide,
    frames: args.frames,
    states,
  });
  profile.warnings.forEach(warn);
  if (args.metric?.startsWith('survived_') && profile.heap?.leaks.conclusive === false) {
    warn({
      message:
        'the recording is too short to tell what survives; `ljprof leaks` says how to record',
    });
  }
  return profile;
}

function needsHeapAnalysis(metric: Metric = 'alloc_space'): boolean {
  return !/^(alloc|inuse)_/.test(metric);
}
