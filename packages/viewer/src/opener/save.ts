import { withoutSecrets } from '@ljprof/symbolizer';
import { type PageAssets, type PageData, withProfiles, writePageData } from '@ljprof/views';
import { html } from '../widgets/dom';

/** In characters, of which a file's name has room for 63 at the worst. */
const LONGEST_NAME = 56;

/** Downloads the profile as an ordinary page, with no strings or comments of the source. */
export function savePage(page: PageData, assets: PageAssets): void {
  const pieces = [...writePageData(withProfiles(page, withoutSecrets), assets)];
  const href = URL.createObjectURL(new Blob(pieces, { type: 'text/html' }));
  const name = [...page.title.replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, '-')].slice(-LONGEST_NAME);
  html('a', { href, download: `${name.join('')}.html` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
