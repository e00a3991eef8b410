import type { Profile } from '@ljprof/profile';
import { type PageAssets, pageDataInSteps, writePageData } from '@ljprof/views';
import type { WriterOptions } from '../writer';
import { PAUSE, prepare } from '../writer';

/** The flame graph page, as one file that loads nothing else. */
export function* writeHtml(
  profile: Profile,
  options: WriterOptions,
  assets: PageAssets,
): Generator<string> {
  yield* prepare(profile);
  const steps = pageDataInSteps(profile, options);
  let step = steps.next();
  for (; !step.done; step = steps.next()) yield PAUSE;
  yield* writePageData(step.value, assets);
}
