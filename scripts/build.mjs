// Bundles the workspaces into dist/: the library, the commands, the worker and the page.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import './build-kernels.mjs';
import './build-zstd.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
/** Nearly every call needs these, and Node would take 10 ms to find and compile them. */
const BUNDLED = ['avl', 'yargs-parser'];

const { bin, dependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));
const commands = Object.keys(bin);
const external = Object.keys(dependencies).filter((name) => !BUNDLED.includes(name));

// V8 tells stale bytecode only by the length of its source.
rmSync('dist/bytecode', { recursive: true, force: true });
const { output } = await build({
  input: {
    index: 'packages/node/src/library.ts',
    worker: 'packages/node/src/many/worker.ts',
    ljprof: 'packages/cli/src/ljprof.ts',
    'part-loader': 'packages/cli/src/part-loader.ts',
    program: 'packages/cli/src/program.ts',
    'luajit-parse-memprof': 'packages/cli/src/stock/luajit-parse-memprof.ts',
    'luajit-parse-sysprof': 'packages/cli/src/stock/luajit-parse-sysprof.ts',
  },
  platform: 'node',
  external: (id) => external.some((name) => `${id}/`.startsWith(`${name}/`)),
  moduleTypes: { '.lua': 'text' },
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
execFileSync(process.execPath, ['scripts/build-bytecode.mjs'], {
  stdio: ['ignore', 'ignore', 'inherit'],
});
