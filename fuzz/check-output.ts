import { cpuReport, memoryReport, reportOf, textStyle } from '@ljprof/formats';
import type { Profile } from '@ljprof/profile';
import { writeFolded } from '../packages/formats/src/lines/folded';

/** Whatever the input, what is printed has no broken number and nothing that a terminal obeys. */
export function checkText(text: string): void {
  if (/\bNaN\b|\bundefined\b|\bInfinity\b|[^\n\P{Cc}]/u.test(text))
    throw new Error(`bad output: ${text}`);
}

export function checkOutput(profile: Profile): void {
  const report = (profile.kind === 'cpu' ? cpuReport : memoryReport)(profile, 3, textStyle(false));
  const waits = profile.values.wall ? reportOf(profile, { top: 3 }).text(textStyle(false)) : [];
  checkText([...report, ...waits, ...writeFolded(profile, {})].join(''));
}
