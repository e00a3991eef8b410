import { formatBytes, formatPlural } from '@ljprof/base';
import { INTERNAL_FRAME, isFrame, type Profile } from '@ljprof/profile';
import { memprofTotals } from './memory-summary';

/** What a reader would otherwise misread. */
export function memoryNotes(profile: Profile): string[] {
  const info = memprofTotals(profile);
  const notes: string[] = [];
  const { frames, stacks, rows } = profile;
  if (rows.stack.some((stack) => isFrame(frames[stacks.frame[stack]], INTERNAL_FRAME))) {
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
  return notes;
}
