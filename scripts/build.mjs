// Bundles the workspaces into dist/: the library, the commands, the worker and the page.
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import './build-agent.mjs';
import './build-kernels.mjs';
import './build-zstd.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** Common calls need a part of each of these, and Node takes 0.03 s to find and read their files. */
const BUNDLED = ['avl', 'diff', 'modern-tar', 'pako', 'yargs'];

/** What most programs and calls load. */
const COMMON_ENTRIES = {
  library: 'packages/node/src/library.ts',
  main: 'packages/cli/src/call/main.ts',
  folded: 'packages/cli/src/commands/folded.ts',
  report: 'packages/cli/src/commands/report.ts',
};

const { bin, dependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));
const commands = Object.keys(bin);
const external = Object.keys(dependencies).filter((name) => !BUNDLED.includes(name));

const options = {
  input: {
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
  // Groups of modules need this setting, under which an entry may export more than its source does.
  preserveEntrySignatures: 'allow-extension',
  plugins: [
    {
      name: 'yargs-lays-out-help-late',
      // Only the help calls these two, which are a third of yargs. They come from the installed copy.
      transform: {
        filter: { id: /node_modules.yargs.build/ },
        handler: (code) =>
          code.replace(
            /require\(("cliui"|"string-width")\)/g,
            '((...args) => require(require.resolve($1, { paths: [require.resolve("yargs")] }))(...args))',
          ),
      },
    },
    {
      name: 'library-with-exact-exports',
      buildStart() {
        const id = COMMON_ENTRIES.library;
        this.emitFile({ type: 'chunk', id, fileName: 'index.js', preserveSignature: 'strict' });
      },
    },
  ],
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
};

/**
 * For each module that a common entry loads, the names of those that do. Modules with the same names
 * share a file. Left to itself, the bundler splits them into 70 files, which take 0.01 s longer to load.
 */
async function usersOfModules() {
  const { output: chunks } = await build({ ...options, write: false });
  const users = new Map();
  for (const [name, entry] of Object.entries(COMMON_ENTRIES)) {
    const loaded = new Set(chunks.filter(({ moduleIds }) => moduleIds.includes(resolve(entry))));
    for (const { imports, moduleIds } of loaded) {
      for (const chunk of chunks) if (imports.includes(chunk.fileName)) loaded.add(chunk);
      for (const id of moduleIds) users.set(id, [...(users.get(id) ?? []), name]);
    }
  }
  // Other commands each need a little of what only the library loads, so that is left in small files.
  for (const [id, names] of users) if (names.join() === 'library') users.delete(id);
  return users;
}

const users = await usersOfModules();
const { output } = await build({
  ...options,
  output: {
    ...options.output,
    codeSplitting: {
      includeDependenciesRecursively: false,
      groups: [{ debugName: 'common', name: (id) => users.get(id)?.join('-') }],
    },
    // It saves 0.01 s at each start. Functions keep their names, for the stack of a bug report.
    minify: { mangle: { keepNames: true }, codegen: { removeWhitespace: true, asciiOnly: true } },
  },
});
for (const path of Object.values(bin)) chmodSync(path, 0o755);

const written = new Set(output.map(({ fileName }) => fileName));
for (const file of readdirSync('dist')) {
  if (file.startsWith('part-') && !written.has(file)) rmSync(`dist/${file}`);
}
await import('./build-viewer.mjs');
