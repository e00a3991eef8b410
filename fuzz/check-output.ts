import { cpuReport, reportOf, textStyle } from '@ljprof/formats';
import type { Profile } from '@ljprof/profile';
import { writeFolded } from '../packages/formats/src/lines/folded';

/** Whatever the input, what is printed has no broken number and nothing that a terminal obeys. */
export function checkText(text: string): void {
  if (/\bNaN\b|\bundefined\b|\bInfinity\b|[^\n\P{Cc}]/u.test(text))
    throw new Error(`bad output: ${text}`);
}

export function checkOutput(profile: Profile): void {
  const report = reportOf(profile, { top: 3 }).text(textStyle(false));
  const besideWaits = profile.values.wall ? cpuReport(profile, 3, textStyle(false)) : [];
  checkText([...report, ...besideWaits, ...writeFolded(profile, {})].join(''));
}
