// Bundles the pages' scripts and style sheet into dist/, for the HTML writer to inline.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const SOURCE = 'packages/viewer/src';

const SCRIPTS = { viewer: 'embedded', opener: 'opening', 'opener-worker': 'opener/worker' };
for (const [name, entry] of Object.entries(SCRIPTS)) {
  await build({
    input: `${SOURCE}/${entry}.ts`,
    platform: 'browser',
    transform: { target: ['chrome110', 'firefox115', 'safari16'] },
    output: { file: `dist/${name}.js`, format: 'iife', minify: true, codeSplitting: false },
  });
}

const sheet = (name) => readFileSync(`${SOURCE}/styles/${name}`, 'utf8');
writeFileSync(
  'dist/viewer.css',
  sheet('index.css').replace(/@import '(.*)';/g, (_, name) => sheet(name)),
);
