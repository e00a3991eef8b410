import { ensurePrintable, formatCount, formatPlural, printable } from '@ljprof/base';
import { hasSymbolFlood, METRICS, type Profile } from '@ljprof/profile';
import type { Graph } from '../graph/graph';
import type { WriterOptions } from '../options';

const MOST_NOTICES = 4;
const SYMBOL_FLOOD =
  'the profiler wrote its C symbols again and again, which inflates [internal] and the totals';

/** What a profile is called in a heading. */
export function nameOf({ dumps }: Profile): string {
  if (dumps.length === 0) return 'Folded stacks';
  return dumps.length === 1 ? ensurePrintable(dumps[0].name) : formatPlural(dumps.length, 'dump');
}

export function titleOf(profile: Profile, { title, baseline }: WriterOptions): string {
  if (title !== undefined) return printable(title);
  return baseline ? `${nameOf(baseline)} → ${nameOf(profile)}` : nameOf(profile);
}

/** A profile's warnings, with those of lost input first. */
function warningsOf(profile: Profile): string[] {
  const { warnings, dumps } = profile;
  const losses = warnings.filter(({ code }) => code === 'cut' || code === 'damaged');
  const told = new Set(losses.map(({ source }) => source ?? dumps[0]?.name));
  const untold = dumps
    .filter(({ complete, name }) => !complete && !told.has(name))
    .map(({ name }) => ({ source: name, message: 'the dump is cut short or damaged' }));
  const others = warnings.filter((warning) => !losses.includes(warning));
  if (hasSymbolFlood(profile)) others.push({ code: 'symbol-flood', message: SYMBOL_FLOOD });
  return [...losses, ...untold, ...others].map(({ source, message }) =>
    ensurePrintable(!source || message.startsWith(source) ? message : `${source}: ${message}`),
  );
}

/** What a reader must know before trusting the picture, in a few lines. */
export function noticesOf(profile: Profile, { baseline }: WriterOptions): string[] {
  const notices = [...new Set([...(baseline ? warningsOf(baseline) : []), ...warningsOf(profile)])];
  if (notices.length <= MOST_NOTICES) return notices;
  const shown = notices.slice(0, MOST_NOTICES - 1);
  return [...shown, `and ${formatCount(notices.length - shown.length)} more warnings`];
}

/** Why a graph has no boxes. `profile` is as it was before any of the page's filters. */
export function emptyMessageOf({ kind, rows, heap }: Profile, { metric, before }: Graph): string {
  if (before) return 'Both profiles are empty.';
  if (rows.stack.length === 0) {
    return `This profile is empty: it has no ${kind === 'cpu' ? 'samples' : 'allocations'}.`;
  }
  if (metric.startsWith('survived') && heap?.leaks.conclusive === false) {
    return 'This recording is too short to tell what outlives the collector.';
  }
  return `${METRICS[metric].label}: none.`;
}
