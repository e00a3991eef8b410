// Compiles each package's kernel/ from AssemblyScript to WebAssembly, which becomes the text of its
// src/kernel.generated.ts. A kernel whose source has not changed is left as it is.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** For each package, the names that it exports its builds by, and the flags of each. */
const KERNELS = {
  'packages/parser': { KERNEL: [] },
  'packages/profile': {
    KERNEL: ['--use', 'HEAP_ANALYSIS=0'],
    ANALYSING_KERNEL: ['--use', 'HEAP_ANALYSIS=1'],
  },
};
const FLAGS = '-O3 --runtime stub --noAssert --use abort= --enable simd'.split(' ');

const sources = Object.keys(KERNELS).flatMap((folder) =>
  readdirSync(`${folder}/kernel`).map((file) => `${folder}/kernel/${file}`),
);
const hash = createHash('sha256');
for (const path of [...sources, 'scripts/build-kernels.mjs']) hash.update(readFileSync(path));
const heading = `// Built by scripts/build-kernels.mjs from sources with the digest ${hash.digest('hex')}.\n`;

async function compile(folder, flags) {
  const { default: compiler } = await import('assemblyscript/asc');
  let binary;
  const { error } = await compiler.main(
    [`${folder}/kernel/index.ts`, '-o', 'kernel.wasm', ...FLAGS, ...flags],
    { stderr: process.stderr, writeFile: (_, bytes) => void (binary = Buffer.from(bytes)) },
  );
  if (error) process.exit(1);
  return binary;
}

for (const [folder, builds] of Object.entries(KERNELS)) {
  const target = `${folder}/src/kernel.generated.ts`;
  if (existsSync(target) && readFileSync(target, 'utf8').startsWith(heading)) continue;
  let text = heading;
  for (const [name, flags] of Object.entries(builds)) {
    text += `export const ${name}: string = '${(await compile(folder, flags)).toString('base64')}';\n`;
  }
  writeFileSync(target, text);
}
