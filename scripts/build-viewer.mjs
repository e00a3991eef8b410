// Bundles the flame graph page's script and style sheet into dist/, for the HTML writer to inline.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  entryPoints: [
    { in: 'packages/viewer/src/index.ts', out: 'viewer' },
    { in: 'packages/viewer/src/styles/index.css', out: 'viewer' },
  ],
  outdir: 'dist',
  bundle: true,
  minify: true,
  format: 'iife',
  target: ['chrome110', 'firefox115', 'safari16'],
  logLevel: 'warning',
});
