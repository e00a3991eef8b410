// What a reader must know before trusting an output. The terminal, the SVG and the page all say this.
import {
  ensurePrintable,
  formatCount,
  formatPlural,
  formatShare,
  type Warning,
} from '@ljprof/base';
import {
  cannotMeasure,
  chooseMetric,
  commonInterval,
  differingPrefixes,
  hasSymbolFlood,
  inputsOf,
  type Metric,
  metricInfo,
  type Profile,
  samplesWithCallers,
  ticksALook,
  totalOf,
} from '@ljprof/profile';
import { tooShortText } from '../leaks/doubts';
import type { WriterOptions } from '../options';
import { axisName, resolutionText } from './axis';

/** A `loss` or a `warning` is one of the profile's warnings, which a command prints by itself. */
export type NoticeKind =
  | 'loss'
  | 'inconclusive'
  | 'flood'
  | 'idle'
  | 'few-rounds'
  | 'few-looks'
  | 'filter'
  | 'prefixes'
  | 'estimated-callers'
  | 'unknown-callers'
  | 'coarse-order'
  | 'merged-peak'
  | 'intervals'
  | 'warning';

export interface Notice {
  readonly kind: NoticeKind;
  /** One printable paragraph. */
  readonly text: string;
}

const FEW_ROUNDS = 30;
/** The count of samples misleads where a typical look stands for this many, and chance is at least this many points. */
const MANY_SAMPLES_A_LOOK = 3;
const MANY_POINTS = 3;
const MOSTLY_IDLE = 0.75;
const LOSSES = ['cut', 'damaged', 'skipped'];
/** These only arrange what is there, or have a notice of their own. */
const NOT_FILTERS = ['by', 'callers', 'lines'];

function warningText({ source, message }: Pick<Warning, 'source' | 'message'>): string {
  return !source || message.startsWith(source) ? message : `${source}: ${message}`;
}

function losses(profile: Profile): string[] {
  const inputs = inputsOf(profile);
  const warnings = profile.warnings.filter(({ code }) => LOSSES.includes(code));
  const told = new Set(warnings.map(({ source }) => source ?? inputs[0]?.name));
  const untold = inputs
    .filter(({ complete, name }) => !complete && !told.has(name))
    .map(({ name }) => ({ source: name, message: 'the dump is cut short or damaged' }));
  return [...warnings, ...untold].map(warningText);
}

function inconclusive(profile: Profile, metric: Metric): string | false {
  return cannotMeasure(profile, metric) && tooShortText(profile);
}

function flood(profile: Profile): string | false {
  return (
    hasSymbolFlood(profile) &&
    'The profiler wrote its C symbols again and again. That symbol flood stalls the service, and inflates [internal], the totals and the peak. `ljprof record --memory` records without it.'
  );
}

function idle(profile: Profile): string | false {
  const inputs = inputsOf(profile);
  const least = Math.min(
    ...inputs.map(({ idleShare = 0, awaitedStall }) => (awaitedStall ? 0 : idleShare)),
  );
  return (
    inputs.length > 0 &&
    least >= MOSTLY_IDLE &&
    !profile.values.wall &&
    `The server was mostly idle: its thread waited for work ${formatShare(least, 1)} of the time. If requests are slow, then they wait, and \`ljprof record --wall\` shows where.`
  );
}

function fewRounds(profile: Profile, metric: Metric): string | false {
  const rounds = inputsOf(profile).flatMap(({ waitRounds }) => waitRounds ?? []);
  const sum = rounds.reduce((a, b) => a + b, 0);
  return (
    metric === 'wall' &&
    rounds.length > 0 &&
    sum < FEW_ROUNDS &&
    `The waiting fibers were sampled only ${formatPlural(sum, 'time')}, so their shares are rough. Record for longer.`
  );
}

/** In 95% of recordings chance stays within two standard errors, which are largest for a share of one half. */
function fewLooks(profile: Profile, metric: Metric): string | false {
  const { squaredTicks } = profile.rows;
  if (metric !== 'samples' || !squaredTicks) return false;
  const samples = totalOf(profile, 'samples');
  const samplesALook = ticksALook(
    samples,
    squaredTicks.reduce((a, b) => a + b, 0),
  );
  const looks = Math.round(samples / samplesALook);
  const points = Math.round(100 / Math.sqrt(looks));
  return (
    samplesALook >= MANY_SAMPLES_A_LOOK &&
    points >= MANY_POINTS &&
    `The sampler looked less often than once an interval, as it does where CPU is scarce. The samples are worth ${formatPlural(looks, 'look')}, so chance can move a share by ${points} points. Record for longer.`
  );
}

function filter(profile: Profile): string | false {
  const { order, filters = [] } = profile;
  const flags = filters
    .filter(({ option }) => !NOT_FILTERS.includes(option))
    .map(({ option, value }) => {
      const axis = option === 'range' && order ? ` (of ${axisName(order, profile)})` : '';
      return `--${option}${value && ` ${value}`}${axis}`;
    });
  return flags.length > 0 && `Filtered by ${flags.join(' ')}`;
}

function shareOfSamples(profile: Profile, samples: number): string {
  return `${formatShare(samples, totalOf(profile, 'samples'))} of the samples (${formatCount(samples)})`;
}

function estimatedCallers(profile: Profile): string | false {
  const samples = samplesWithCallers(profile, 'estimated');
  return (
    samples > 0 &&
    `The callers of ${shareOfSamples(profile, samples)} are estimated from other samples of the same code, and may be wrong; so may the totals above them.`
  );
}

function unknownCallers(profile: Profile): string | false {
  const samples = samplesWithCallers(profile, 'unknown');
  const isByRecord = inputsOf(profile).every(({ format }) => format === 'recording');
  return (
    samples > 0 &&
    `${shareOfSamples(profile, samples)} have no Lua callers, so the totals of Lua functions are lower bounds. \`ljprof record\`${isByRecord ? ' without --native' : ''} records the callers.`
  );
}

/** A heap's order is always in slices, which matters only where a range has cut it. */
function coarseOrder({ order }: Profile): string | false {
  if (!order || order.resolution === 0) return false;
  const isCut = order.from > 0 || order.to < order.length;
  return (
    (order.axis !== 'bytes' || isCut) &&
    `Order is kept in slices of ${resolutionText(order)}, so a range's ends are no finer than that.`
  );
}

function mergedPeak(profile: Profile, metric: Metric): string | false {
  const recordings = profile.dumps.reduce((sum, dump) => sum + dump.recordings, 0);
  return (
    metricInfo(profile, metric).adds === 'peak' &&
    recordings > 1 &&
    "This adds up each recording's own peak. They need not have come at one time, so the sum is an upper bound."
  );
}

function intervalsOf(profile: Profile): number[] {
  return [...new Set(inputsOf(profile).flatMap(({ interval }) => interval ?? []))];
}

function intervals(profile: Profile): string | false {
  const all = intervalsOf(profile).sort((a, b) => a - b);
  if (all.length < 2) return false;
  const rest =
    profile.interval === undefined
      ? ' An input that does not say its interval is taken at that one; see --interval.'
      : '';
  return `The recordings were sampled at different intervals (${all.join(', ')} ms), so their samples are weighed, and counted as samples of ${all[0]} ms.${rest}`;
}

function otherWarnings(profile: Profile): string[] {
  const told = cannotMeasure(profile, 'survived_space') ? [...LOSSES, 'inconclusive'] : LOSSES;
  return profile.warnings.filter(({ code }) => !told.includes(code)).map(warningText);
}

type Wording = (profile: Profile, metric: Metric) => string[] | string | false;

/** The gravest first. */
const WORDINGS: Readonly<Record<NoticeKind, Wording>> = {
  loss: losses,
  inconclusive,
  flood,
  idle,
  'few-rounds': fewRounds,
  'few-looks': fewLooks,
  filter,
  prefixes: () => false,
  'estimated-callers': estimatedCallers,
  'unknown-callers': unknownCallers,
  'coarse-order': coarseOrder,
  'merged-peak': mergedPeak,
  intervals,
  warning: otherWarnings,
};

/** What holds for both sides of a comparison is said once, and the rest names its side. */
function bySide(before: string[], after: string[]): string[] {
  return [
    ...before.map((text) => (after.includes(text) ? text : `Before: ${text}`)),
    ...after.filter((text) => !before.includes(text)).map((text) => `After: ${text}`),
  ];
}

function unequalIntervals(before: Profile, after: Profile): string[] {
  if (!before.interval || !after.interval || before.interval === after.interval) return [];
  return [
    `The sides were sampled every ${before.interval} ms and ${after.interval} ms, so their samples are weighed, and counted as samples of ${commonInterval(before, after)} ms.`,
  ];
}

function prefixHint(before: Profile, after: Profile): string[] {
  const prefixes = differingPrefixes(before, after)?.filter(Boolean);
  if (!prefixes) return [];
  const flags = prefixes.map(
    (prefix) =>
      `--strip-prefix ${/^[\w./-]+$/.test(prefix) ? prefix : `'${prefix.replaceAll("'", `'\\''`)}'`}`,
  );
  return [
    `The sides have files of the same names under different folders, and no source shows that they are the same, so their functions seem new and gone. To match them, add ${flags.join(' ')}`,
  ];
}

export function listNotices(profile: Profile, options: WriterOptions = {}): Notice[] {
  const { baseline, absolute } = options;
  const metric = chooseMetric(profile, options.metric);
  return (Object.entries(WORDINGS) as [NoticeKind, Wording][]).flatMap(([kind, wording]) => {
    const textsOf = (side: Profile): string[] => [...new Set([wording(side, metric) || []].flat())];
    const texts = baseline ? bySide(textsOf(baseline), textsOf(profile)) : textsOf(profile);
    if (kind === 'intervals' && baseline && absolute) {
      texts.push(...unequalIntervals(baseline, profile));
    }
    if (kind === 'prefixes' && baseline) texts.push(...prefixHint(baseline, profile));
    return texts.map((text) => ({ kind, text: ensurePrintable(text) }));
  });
}

/** A memory graph of any metric comes with the leaks, so it also says when they cannot be told. */
export function graphNotices(profile: Profile, options: WriterOptions): Notice[] {
  const notices = listNotices(profile, options);
  const isTold = notices.some(({ kind }) => kind === 'inconclusive');
  if (isTold || options.baseline || !cannotMeasure(profile, 'survived_space')) return notices;
  const ofLeaks = listNotices(profile, { metric: 'survived_space' });
  return [...notices, ...ofLeaks.filter(({ kind }) => kind === 'inconclusive')];
}

export function noticesOf(profile: Profile, options: WriterOptions = {}): string[] {
  return listNotices(profile, options).map(({ text }) => text);
}
