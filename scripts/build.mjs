// Bundles the workspaces into dist/: the library, the commands, the worker and the page.
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import './build-agent.mjs';
import './build-kernels.mjs';
import './build-zstd.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** Nearly every call needs these, and Node takes 0.02 s to find and read their files. */
const BUNDLED = ['avl', 'diff', 'yargs'];

const { bin, dependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));
const commands = Object.keys(bin);
const external = Object.keys(dependencies).filter((name) => !BUNDLED.includes(name));

const { output } = await build({
  input: {
    index: 'packages/node/src/library.ts',
    worker: 'packages/node/src/many/worker.ts',
    ljprof: 'packages/cli/src/ljprof.ts',
    'luajit-parse-memprof': 'packages/cli/src/stock/luajit-parse-memprof.ts',
    'luajit-parse-sysprof': 'packages/cli/src/stock/luajit-parse-sysprof.ts',
  },
  platform: 'node',
  external: (id) => external.some((name) => `${id}/`.startsWith(`${name}/`)),
  // Its ES module finds its own folder with `import.meta`, which CommonJS lacks.
  resolve: { alias: { 'yargs/yargs': createRequire(import.meta.url).resolve('yargs/yargs') } },
  transform: { define: { LJPROF_VERSION: JSON.stringify(version) } },
  optimization: { inlineConst: { mode: 'all' } },
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    chunkFileNames: 'part-[name].js',
    // A late import becomes a late require, which spares the start of Node's ES module loader.
    dynamicImportInCjs: false,
    banner: ({ name, isEntry }) =>
      isEntry && commands.includes(name) ? '#!/usr/bin/env node' : '',
  },
});
for (const path of Object.values(bin)) chmodSync(path, 0o755);

const written = new Set(output.map(({ fileName }) => fileName));
for (const file of readdirSync('dist')) {
  if (file.startsWith('part-') && !written.has(file)) rmSync(`dist/${file}`);
}
await import('./build-viewer.mjs');
