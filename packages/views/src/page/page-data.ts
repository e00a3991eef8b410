// What the HTML writer hands to the page: the Profile itself, so that the page filters it, compares
// it and judges it with the same code as the command line.
import {
  type Burst,
  chooseMetric,
  commonMetric,
  findBursts,
  framesOfFindings,
  groupFunctions,
  type Metric,
  type Profile,
  reachedFrames,
  renameInJitFacts,
  renumberFindings,
  shownFindings,
} from '@ljprof/profile';
import { titleOf } from '../notices';
import type { WriterOptions } from '../options';
import { packInSteps, type Packed, unpack } from './pack';
import { fromPageFrames, type PageFrames, toPageFrames } from './page-frames';
import { finished, PAUSE, type Steps } from './steps';

export const PAGE_DATA_ID = 'ljprof-data';

/** All that a page shows. It is JSON. */
export interface PageData {
  readonly title: string;
  /** What the page starts with. */
  readonly metric: Metric;
  readonly inverted: boolean;
  readonly time: boolean;
  readonly absolute: boolean;
  /** The view that a saved page opens with, as the part of a URL from its `#`. */
  readonly link?: string;
  /** The clearest, which the timeline points to. */
  readonly bursts: readonly Burst[];
  readonly profile: Packed;
  readonly baseline?: Packed;
}

const GONE = -1;
const SHOWN_BURSTS = 2;

/**
 * What a filter took out stays out of a page that is passed on. The other frames are put in the
 * order of their functions, in which they pack best.
 */
function withReachedFrames(profile: Profile): Profile {
  const { frames, stacks, heap, sources } = profile;
  const leaks = shownFindings(profile);
  const reached = leaks
    ? [...new Set([...reachedFrames(profile), ...framesOfFindings(leaks)])]
    : reachedFrames(profile);
  const { ofFrame } = groupFunctions(frames);
  const kept = reached.sort((a, b) => ofFrame[a] - ofFrame[b]);
  const newIndex = new Int32Array(frames.length).fill(GONE);
  kept.forEach((frame, index) => (newIndex[frame] = index));
  const files = new Set(kept.map((frame) => frames[frame].file));
  const isEmpty = kept.length === 0;
  return {
    ...profile,
    frames: kept.map((frame) => frames[frame]),
    stacks: {
      ...(!isEmpty && stacks.line && { line: stacks.line }),
      parent: isEmpty ? new Int32Array(0) : stacks.parent,
      // A stack that no row reaches is never shown, so any frame will do for it.
      frame: isEmpty
        ? new Int32Array(0)
        : stacks.frame.map((frame) => Math.max(newIndex[frame], 0)),
    },
    heap: heap && {
      ...heap,
      sites: heap.sites
        .map((site) => ({ ...site, frame: newIndex[site.frame] }))
        .filter(({ frame }) => frame !== GONE),
    },
    ...(profile.inputs && {
      inputs: renameInJitFacts(profile.inputs, (file) => (files.has(file) ? file : undefined)),
    }),
    leaks: leaks && renumberFindings(leaks, (frame) => newIndex[frame]),
    sources: sources && new Map([...sources].filter(([file]) => files.has(file))),
  };
}

function packProfileInSteps(profile: Profile): Steps<Packed> {
  const shown = withReachedFrames(profile);
  return packInSteps({ ...shown, frames: toPageFrames(shown.frames) });
}

export function unpackProfile(packed: Packed): Profile {
  const profile = unpack(packed) as Omit<Profile, 'frames'> & { frames: PageFrames };
  return { ...profile, frames: fromPageFrames(profile.frames) };
}

/** Two profiles that cannot be compared fail here, and not in the reader's browser. */
export function* pageDataInSteps(profile: Profile, options: WriterOptions): Steps<PageData> {
  const { baseline, metric, inverted = false, time = false, absolute = false } = options;
  const interval = options.interval ?? profile.interval;
  const bursts = baseline ? [] : findBursts({ ...profile, interval }).slice(0, SHOWN_BURSTS);
  yield PAUSE;
  return {
    title: titleOf(profile, options),
    metric: baseline ? commonMetric(baseline, profile, metric) : chooseMetric(profile, metric),
    inverted,
    time,
    absolute,
    bursts,
    profile: yield* packProfileInSteps({ ...profile, interval }),
    baseline:
      baseline &&
      (yield* packProfileInSteps({ ...baseline, interval: options.interval ?? baseline.interval })),
  };
}

/** The same page, of what `change` makes of each of its profiles. */
export function withProfiles(data: PageData, change: (profile: Profile) => Profile): PageData {
  const repack = (packed: Packed): Packed =>
    finished(packProfileInSteps(change(unpackProfile(packed))));
  return {
    ...data,
    profile: repack(data.profile),
    baseline: data.baseline && repack(data.baseline),
  };
}

export function pageDataOf(profile: Profile, options: WriterOptions): PageData {
  return finished(pageDataInSteps(profile, options));
}
