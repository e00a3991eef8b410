import { jsonPieces } from '@ljprof/base';
import { escapeMarkup } from './markup';
import { PAGE_DATA_ID, type PageData } from './page-data';

/** The built viewer. */
export interface PageAssets {
  readonly script: string;
  readonly style: string;
}

/** What the page that opens dumps carries: the ordinary page's parts too, so that it can save one. */
export interface OpenerAssets extends PageAssets {
  readonly worker: string;
  /** Its WebAssembly, as base64. */
  readonly demangler: string;
}

/** It allows no network. The worker tries a search's pattern, which may never end. */
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; worker-src data:";
const OPENER_POLICY = POLICY.replace('; style-src', " 'wasm-unsafe-eval'; style-src") + ' blob:';
const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#f79a1e" d="M1 2h14v3H1zM1 6h9v3H1zM11 6h3v3h-3zM1 10h5v3H1z"/></svg>',
);
/** With no `<` in it, no text can end its script element. */
const inert = (json: string): string => json.replaceAll('<', '\\u003c');

/** A page up to and with its `<body>` tag. */
function pageStart(title: string, style: string, policy = POLICY): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:image/svg+xml,${ICON}">
<title>${escapeMarkup(title)}</title>
<style>${style}</style>
</head>
<body>
`;
}

/** The flame graph page, in pieces, as one file that loads nothing else. */
export function* writePageData(data: PageData, assets: PageAssets): Generator<string> {
  yield `${pageStart(data.title, assets.style)}<noscript>This flame graph needs JavaScript. For a picture that does not, write it to an .svg file.</noscript>
<script type="application/json" id="${PAGE_DATA_ID}">`;
  for (const piece of jsonPieces(data)) yield inert(piece);
  yield `</script>
<script>${assets.script}</script>
</body>
</html>
`;
}

/** The page with no profile in it, which opens dumps. `script` is its own. */
export function openerPage(script: string, assets: OpenerAssets): string {
  return `${pageStart('ljprof', assets.style, OPENER_POLICY)}<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="${PAGE_DATA_ID}">${inert(JSON.stringify(assets))}</script>
<script>${script}</script>
</body>
</html>
`;
}
