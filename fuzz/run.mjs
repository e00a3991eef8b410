// npm run fuzz -- [TARGET...] [--cases N] [--seed N] [--first N]
// A case may give a result or an LjprofError. Anything else, a hang or too much memory is a fault.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { build } from 'rolldown';

const HANG_MS = 30_000;
const MEMORY_LIMIT_MB = 1024;

// Node 20 can abort if a thread ends while V8 optimizes its code in the background.
setFlagsFromString('--no-concurrent-recompilation');
process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    cases: { type: 'string', default: '100000' },
    seed: { type: 'string', default: '1' },
    first: { type: 'string', default: '0' },
  },
});
const [cases, seed, first] = [values.cases, values.seed, values.first].map(Number);

const names =
  positionals.length > 0
    ? positionals
    : readdirSync('fuzz/targets').map((file) => file.replace('.ts', ''));
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
execFileSync(process.execPath, ['scripts/build-kernels.mjs', '--checked'], { stdio: 'inherit' });
await build({
  input: ['fuzz/worker.ts', ...names.map((name) => `fuzz/targets/${name}.ts`)],
  platform: 'node',
  moduleTypes: { '.lua': 'text' },
  external: (id) => id.split('/')[0] in dependencies,
  plugins: [
    {
      name: 'checked-kernels',
      resolveId(id, importer) {
        if (!id.endsWith('/kernel.generated')) return null;
        return this.resolve(id.replace(/kernel\.generated$/, 'checked-$&'), importer);
      },
    },
  ],
  output: { dir: '.cache/fuzz', format: 'cjs', exports: 'named', dynamicImportInCjs: false },
});

function fuzz(name) {
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker('./.cache/fuzz/worker.js', {
    workerData: { name, seed, first, cases, progress },
  });
  return new Promise((resolve) => {
    const fail = (reason) =>
      resolve({ results: 0, errors: 0, faults: [`case ${progress[0]}: ${reason}`] });
    let [lastCase, lastChange] = [-1, Date.now()];
    const watchdog = setInterval(() => {
      if (progress[0] !== lastCase) [lastCase, lastChange] = [progress[0], Date.now()];
      if (Date.now() - lastChange > HANG_MS) fail('it hangs');
      if (process.memoryUsage.rss() > MEMORY_LIMIT_MB * 2 ** 20)
        fail(`it uses over ${MEMORY_LIMIT_MB} MiB`);
    }, 100);
    worker.on('message', resolve).on('error', (error) => fail(error.stack));
    worker.on('exit', () => (clearInterval(watchdog), fail('it stopped without an outcome')));
  }).finally(() => worker.terminate());
}

for (const name of names) {
  const { results, errors, faults } = await fuzz(name);
  console.log(`${name}: ${results} results, ${errors} typed errors, ${faults.length} faults`);
  for (const fault of faults) console.log(`  ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}
