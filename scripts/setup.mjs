// Makes a fresh clone ready to run: installs the toolchain if it is missing, then builds.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

if (!existsSync('node_modules/rolldown')) {
  // A global install from git passes its own settings down, so the ones that matter are repeated.
  execSync(
    'npm ci --include=dev --ignore-scripts --global=false --install-links=false --prefix .',
    {
      stdio: ['ignore', process.stderr, process.stderr],
    },
  );
}
await import('./build.mjs');
if (process.argv.includes('--types')) await import('./build-types.mjs');
