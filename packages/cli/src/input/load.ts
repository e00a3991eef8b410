import type { VmState } from '@ljprof/base';
import { readProfiles, shareable } from '@ljprof/node';
import {
  cannotMeasure,
  chooseMetric,
  filterProfile,
  type Metric,
  type Profile,
} from '@ljprof/profile';
import { tooShortText } from '@ljprof/views';
import type { Arguments } from '../call/command';
import type { PROFILE_OPTIONS } from '../call/options';
import { isStandardOutput } from '../output/output';
import { warn } from '../terminal/messages';
import { withProgress } from '../terminal/progress';
import { guardHeap } from './heap-guard';
import { sourceOf } from './source-operand';

export type LoadArguments = Partial<Arguments<typeof PROFILE_OPTIONS>> & {
  readonly metric?: Metric;
  readonly collected?: boolean;
  readonly output?: string;
  readonly 'full-source'?: boolean;
};

export interface LoadOptions {
  /** The command uses one metric: `--metric`, or else the default. Work for the others is skipped,
   * and with `alone` even the dumps' totals of live blocks are. */
  readonly oneMetric?: boolean | 'alone';
  /** The output is the objects of a heap snapshot. */
  readonly heapGraph?: boolean;
  /** Set it to false if the output has no time axis. Order is then kept only for `--range`; with `cpu`, for a CPU profile too. */
  readonly order?: boolean | 'cpu';
  /** The ranges that will be taken, if that is not just `--range`. */
  readonly during?: readonly string[];
}

function needsHeapAnalysis({ metric = 'alloc_space', range }: LoadArguments): boolean {
  return range !== undefined || !/^(alloc|inuse)_/.test(metric);
}

/** Reads, names and merges, with progress. */
export function readOperands(
  operands: readonly string[],
  args: LoadArguments,
  { oneMetric, order = true, heapGraph, during = args.range ? [args.range] : [] }: LoadOptions = {},
): Promise<Profile> {
  const heapAnalysis = !oneMetric || needsHeapAnalysis(args);
  const options = {
    isCommand: true,
    jobs: args.jobs,
    during,
    metric: args.metric,
    heapAnalysis,
    heapGraph,
    allocationsOnly: oneMetric === 'alone' && !args.metric?.startsWith('inuse_'),
    order: args.range !== undefined || order !== false,
    heapOrder: args.range !== undefined || order === true,
    collected: args.collected,
    interval: args.interval,
    strict: args.strict,
    binaries: args.binary,
    debugDirs: args['debug-dir'],
    sourceRoots: args['source-root'],
    stripPrefixes: args['strip-prefix'],
  };
  return withProgress((onProgress) =>
    readProfiles(operands.map(sourceOf), {
      ...options,
      onProgress(progress) {
        guardHeap(progress.bytesRead);
        onProgress?.(progress);
      },
    }),
  );
}

export function applyFilters(profile: Profile, args: LoadArguments): Profile {
  chooseMetric(profile, args.metric);
  const { focus, ignore, hide, frames, range, callers, by } = args;
  return filterProfile(profile, {
    focus,
    ignore,
    hide,
    frames,
    range,
    callers,
    states: args.state?.flatMap((list) => list.toUpperCase().split(',') as VmState[]),
    by,
    lines: args.lines,
    collapseRecursion: args['collapse-recursion'],
  });
}

/** Reads and filters, and prints the warnings. A report that goes to a file quotes only blanked source. */
export async function loadProfile(
  operands: readonly string[],
  args: LoadArguments,
  options?: LoadOptions,
): Promise<Profile> {
  const profile = applyFilters(await readOperands(operands, args, options), args);
  profile.warnings.forEach(warn);
  if (args.metric && cannotMeasure(profile, args.metric)) warn({ message: tooShortText(profile) });
  const isBlanked = profile.sources?.size && !isStandardOutput(args) && !args['full-source'];
  return isBlanked ? shareable(profile) : profile;
}
