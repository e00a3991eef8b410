// Bundles the workspaces into dist/: the library and the commands.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { dependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));

const forNode = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  outdir: 'dist',
  external: Object.keys(dependencies),
  // A late import becomes a late require, which spares the start of Node's ES module loader.
  supported: { 'dynamic-import': false },
  define: { LJPROF_VERSION: JSON.stringify(version) },
  logLevel: 'warning',
};

await Promise.all([
  build({ ...forNode, entryPoints: { index: 'packages/node/src/index.ts' } }),
  build({
    ...forNode,
    entryPoints: ['packages/cli/src/bin/*.ts'],
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({ ...forNode, entryPoints: { worker: 'packages/node/src/many/worker.ts' } }),
  import('./build-viewer.mjs'),
]);
