import { formatBytes, formatCount, formatPlural } from '@ljprof/base';
import { INTERNAL_FRAME } from '@ljprof/dump';
import { chooseMetric, hasSymbolFlood, type Profile } from '@ljprof/profile';
import { memprofTotals, sitesBy } from './memory-summary';

/** What a reader would otherwise misread. */
export function memoryNotes(profile: Profile): string[] {
  const info = memprofTotals(profile);
  const notes: string[] = [];
  if (sitesBy(profile, chooseMetric(profile)).some(({ name }) => name === INTERNAL_FRAME.name)) {
    const traces =
      info?.streamVersion === 1
        ? ' In this old format it also has all that compiled traces allocate.'
        : '';
    notes.push(
      `[internal] is what the VM allocates outside any function: for the compiler, on leaving a trace, and for growing stacks.${traces}`,
    );
  }
  if (info && info.earlierFrees > 0) {
    notes.push(
      `${formatPlural(info.earlierFrees, 'block')} (${formatBytes(info.earlierFreedBytes)}) from before the recording ${info.earlierFrees === 1 ? 'was' : 'were'} freed or resized. ` +
        'Such blocks count as freed, but have no site and are not in the live bytes.',
    );
  }
  if (info && hasSymbolFlood(profile)) {
    notes.push(
      `The profiler wrote its C symbols again and again (${formatCount(info.repeatedSymbols)} repeats). ` +
        "That symbol flood is the profiler's own work, and it inflates [internal], the totals and the peak.",
    );
  }
  return notes;
}
