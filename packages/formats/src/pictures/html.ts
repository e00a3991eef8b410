import type { Profile } from '@ljprof/profile';
import { type PageAssets, pageDataInSteps, writePageData } from '@ljprof/views';
import { prepare, type WriterOptions } from '../writer';

/** The flame graph page, as one file that loads nothing else. */
export function* writeHtml(
  profile: Profile,
  options: WriterOptions,
  assets: PageAssets,
): Generator<string> {
  yield* prepare(profile);
  yield* writePageData(yield* pageDataInSteps(profile, options), assets);
}
