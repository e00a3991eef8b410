import { buildDiffTree, chooseMetric, type Profile } from '@ljprof/profile';
import { noticesOf, packProfile, PAGE_DATA_ID, type PageData, titleOf } from '@ljprof/views';
import type { WriterOptions } from '../writer';
import { escapeMarkup } from './markup';

/** The built viewer. */
export interface PageAssets {
  readonly script: string;
  readonly style: string;
}

const NO_NETWORK =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#f79a1e" d="M1 2h14v3H1zM1 6h9v3H1zM11 6h3v3h-3zM1 10h5v3H1z"/></svg>',
);
const ITEMS_IN_A_PIECE = 8192;

/** With no `<` in it, no text can end its script element. */
function inertJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c');
}

/** JSON in pieces, with typed arrays as plain ones. */
function* jsonPieces(value: unknown): Generator<string> {
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const items = value as unknown[];
    yield '[';
    for (let at = 0; at < items.length; at += ITEMS_IN_A_PIECE) {
      const piece = inertJson(Array.from(items.slice(at, at + ITEMS_IN_A_PIECE)));
      yield (at > 0 ? ',' : '') + piece.slice(1, -1);
    }
    yield ']';
  } else if (typeof value === 'object' && value !== null) {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    yield '{';
    for (const [index, [key, field]] of fields.entries()) {
      yield `${index > 0 ? ',' : ''}${inertJson(key)}:`;
      yield* jsonPieces(field);
    }
    yield '}';
  } else {
    yield inertJson(value);
  }
}

/** The flame graph page, as one file that loads nothing else. */
export function* writeHtml(
  profile: Profile,
  options: WriterOptions,
  assets: PageAssets,
): Generator<string> {
  const { baseline } = options;
  // Two profiles that cannot be compared must fail here, and not in the reader's browser.
  const metric = baseline
    ? buildDiffTree(baseline, profile, options.metric).metric
    : chooseMetric(profile, options.metric);
  const data: PageData = {
    title: titleOf(profile, options),
    metric,
    notices: noticesOf(profile, options),
    absolute: options.absolute ?? false,
    profile: packProfile(profile),
    baseline: baseline && packProfile(baseline),
  };
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${NO_NETWORK}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:image/svg+xml,${ICON}">
<title>${escapeMarkup(data.title)}</title>
<style>${assets.style}</style>
</head>
<body>
<noscript>This flame graph needs JavaScript. For a picture that does not, write it to an .svg file.</noscript>
<script type="application/json" id="${PAGE_DATA_ID}">`;
  yield* jsonPieces(data);
  yield `</script>
<script>${assets.script}</script>
</body>
</html>
`;
}
