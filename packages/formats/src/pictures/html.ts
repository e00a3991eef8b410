import type { Profile } from '@ljprof/profile';
import { type PageAssets, pageDataOf, writePageData } from '@ljprof/views';
import type { WriterOptions } from '../writer';

/** The flame graph page, as one file that loads nothing else. */
export function* writeHtml(
  profile: Profile,
  options: WriterOptions,
  assets: PageAssets,
): Generator<string> {
  yield* writePageData(pageDataOf(profile, options), assets);
}
