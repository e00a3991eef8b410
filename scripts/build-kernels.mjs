// Compiles each folder of packages/dump/kernel from AssemblyScript to WebAssembly, which becomes the
// text of a kernel.generated.ts. Kernels whose sources have not changed are left as they are.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const PACKAGE = 'packages/dump';
/** For each kernel: the folder that runs it, and the name and flags of each of its builds. */
const KERNELS = {
  decode: { user: 'src/decode/window', builds: { KERNEL: [] } },
  heap: {
    user: 'src/aggregate/heap',
    builds: {
      KERNEL: ['--use', 'HEAP_ANALYSIS=0'],
      ANALYSING_KERNEL: ['--use', 'HEAP_ANALYSIS=1'],
    },
  },
};
const FLAGS = '-O3 --runtime stub --noAssert --use abort= --enable simd'.split(' ');

const sources = Object.keys(KERNELS).flatMap((folder) =>
  readdirSync(`${PACKAGE}/kernel/${folder}`).map((file) => `${PACKAGE}/kernel/${folder}/${file}`),
);
const hash = createHash('sha256');
for (const path of [...sources, 'scripts/build-kernels.mjs']) hash.update(readFileSync(path));
const heading = `// Built by scripts/build-kernels.mjs from sources with the digest ${hash.digest('hex')}.\n`;

async function compile(folder, flags) {
  const { default: compiler } = await import('assemblyscript/asc');
  let binary;
  const { error } = await compiler.main(
    [`${PACKAGE}/kernel/${folder}/index.ts`, '-o', 'kernel.wasm', ...FLAGS, ...flags],
    { stderr: process.stderr, writeFile: (_, bytes) => void (binary = Buffer.from(bytes)) },
  );
  if (error) process.exit(1);
  return binary;
}

for (const [folder, { user, builds }] of Object.entries(KERNELS)) {
  const target = `${PACKAGE}/${user}/kernel.generated.ts`;
  if (existsSync(target) && readFileSync(target, 'utf8').startsWith(heading)) continue;
  let text = heading;
  for (const [name, flags] of Object.entries(builds)) {
    text += `export const ${name}: string = '${(await compile(folder, flags)).toString('base64')}';\n`;
  }
  writeFileSync(target, text);
}
