import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeHtml, type Writer } from '@ljprof/formats';

/** The build leaves the viewer beside the bundle that this code runs from. */
function readAsset(name: string): string {
  return readFileSync(join(__dirname, name), 'utf8');
}

/** The interactive flame graph, as one HTML file that works offline. */
export const writePage: Writer = (profile, options) =>
  writeHtml(profile, options, { script: readAsset('viewer.js'), style: readAsset('viewer.css') });
