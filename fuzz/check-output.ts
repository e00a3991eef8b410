import { cpuReport, memoryReport, textStyle } from '@ljprof/formats';
import type { Profile } from '@ljprof/profile';
import { writeFolded } from '../packages/formats/src/lines/folded';

/** Whatever the input, what is printed has no broken number and nothing that a terminal obeys. */
export function checkText(text: string): void {
  if (/\bNaN\b|\bundefined\b|\bInfinity\b|[^\n\P{Cc}]/u.test(text))
    throw new Error(`bad output: ${text}`);
}

export function checkOutput(profile: Profile): void {
  const report = (profile.kind === 'cpu' ? cpuReport : memoryReport)(profile, 3, textStyle(false));
  checkText([...report, ...writeFolded(profile, {})].join(''));
}
