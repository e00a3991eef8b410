import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeHtml, type Writer } from '@ljprof/formats';
import { openerPage, type PageAssets } from '@ljprof/views';
import { readDemangler } from '../naming/demangler';

/** The build leaves the viewer beside the bundle that this code runs from. */
function readAsset(name: string): string {
  return readFileSync(join(__dirname, name), 'utf8');
}

function pageAssets(): PageAssets {
  return { script: readAsset('viewer.js'), style: readAsset('viewer.css') };
}

/** The interactive flame graph, as one HTML file that works offline. */
export const writePage: Writer = (profile, options) => writeHtml(profile, options, pageAssets());

/** The page that opens dumps by itself. */
export function viewerPage(): string {
  const demangler = readDemangler().toString('base64');
  return openerPage(readAsset('opener.js'), {
    ...pageAssets(),
    worker: readAsset('opener-worker.js'),
    demangler,
  });
}
