// Compiles each package's kernel/ from AssemblyScript to WebAssembly, which becomes the text of its
// src/kernel.generated.ts. A kernel whose source has not changed is left as it is.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const PACKAGES = ['packages/parser', 'packages/profile'];
const FLAGS = '-O3 --runtime stub --noAssert --use abort= --enable simd'.split(' ');

const sources = PACKAGES.flatMap((folder) =>
  readdirSync(`${folder}/kernel`).map((file) => `${folder}/kernel/${file}`),
);
const hash = createHash('sha256');
for (const path of [...sources, 'scripts/build-kernels.mjs']) hash.update(readFileSync(path));
const heading = `// Built by scripts/build-kernels.mjs from sources with the digest ${hash.digest('hex')}.\n`;

for (const folder of PACKAGES) {
  const target = `${folder}/src/kernel.generated.ts`;
  if (existsSync(target) && readFileSync(target, 'utf8').startsWith(heading)) continue;
  const { default: compiler } = await import('assemblyscript/asc');
  const { error } = await compiler.main(
    [`${folder}/kernel/index.ts`, '-o', 'kernel.wasm', ...FLAGS],
    {
      stderr: process.stderr,
      writeFile(_, bytes) {
        writeFileSync(
          target,
          `${heading}export const KERNEL: string = '${Buffer.from(bytes).toString('base64')}';\n`,
        );
      },
    },
  );
  if (error) process.exit(1);
}
