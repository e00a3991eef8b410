// Compiles each folder of packages/*/kernel from AssemblyScript to WebAssembly, which becomes the
// text of a kernel.generated.ts, beside its records' layouts and the types of its functions.
// Kernels whose sources have not changed are left as they are. With `--checked`, it writes
// checked-kernel.generated.ts instead, where a failed assertion traps. Tests and the fuzzer use that.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/**
 * For each kernel: the folder that runs it, and the name and flags of each of its builds.
 * `--initialMemory` is in pages, and spares a usual dump the growing. A page that is not written
 * is free, but counts for V8, which so collects the instances of earlier dumps sooner.
 */
const KERNELS = {
  'dump/kernel/decode': {
    user: 'dump/src/decode/window',
    builds: { KERNEL: ['--initialMemory', '448'] },
  },
  'dump/kernel/order': { user: 'dump/src/symtab' },
  'dump/kernel/join': {
    user: 'dump/src/aggregate/cpu',
    builds: { KERNEL: ['--initialMemory', '128'] },
  },
  'dump/kernel/heap': {
    user: 'dump/src/aggregate/heap',
    builds: {
      KERNEL: ['--use', 'HEAP_ANALYSIS=0', '--initialMemory', '256'],
      ANALYSING_KERNEL: ['--use', 'HEAP_ANALYSIS=1', '--initialMemory', '1024'],
    },
  },
  'profile/kernel/bursts': { user: 'profile/src/analysis/time/bursts' },
};
const isChecked = process.argv.includes('--checked');
const FILE = `${isChecked ? 'checked-' : ''}kernel.generated.ts`;
const FLAGS = [
  '--runtime stub --use abort= --enable simd',
  // `--debug` keeps the names of functions, for a trap's stack trace.
  isChecked ? '-O1 --debug --uncheckedBehavior never' : '-O3 --noAssert --uncheckedBehavior always',
].flatMap((flags) => flags.split(' '));

function headingOf(folder) {
  const sources = [folder, 'packages/dump/kernel/shared'].flatMap((each) =>
    readdirSync(each).map((file) => `${each}/${file}`),
  );
  const hash = createHash('sha256');
  const scripts = ['scripts/build-kernels.mjs', 'scripts/kernels/bindings.mjs'];
  for (const path of [...sources, ...scripts]) hash.update(readFileSync(path));
  return `// Built by scripts/build-kernels.mjs from sources with the digest ${hash.digest('hex')}.\n`;
}

async function compile(folder, flags) {
  const { default: compiler } = await import('assemblyscript/asc');
  const { bindingsOf } = await import('./kernels/bindings.mjs');
  let binary;
  let bindings;
  class Binder {
    afterCompile() {
      bindings = bindingsOf(this.program, folder);
    }
  }
  const { error } = await compiler.main(
    [`${folder}/index.ts`, '-o', 'kernel.wasm', ...FLAGS, ...flags],
    {
      stderr: process.stderr,
      transforms: [Binder],
      writeFile: (_, bytes) => void (binary = Buffer.from(bytes)),
    },
  );
  if (error) process.exit(1);
  return { binary, bindings };
}

for (const [kernel, { user, builds = { KERNEL: [] } }] of Object.entries(KERNELS)) {
  const [folder, target] = [`packages/${kernel}`, `packages/${user}/${FILE}`];
  const heading = headingOf(folder);
  if (existsSync(target) && readFileSync(target, 'utf8').startsWith(heading)) continue;
  let text = heading;
  for (const [name, flags] of Object.entries(builds)) {
    const { binary, bindings } = await compile(folder, flags);
    // The builds of a kernel have the same sources, and so the same layouts.
    if (text === heading) text += bindings;
    text += `export const ${name}: string = '${binary.toString('base64')}';\n`;
  }
  writeFileSync(target, text);
}
