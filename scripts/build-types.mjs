// Rolls the library's types up into dist/index.d.ts, and writes the report of its public API to
// .cache/api/. With --accept, that report becomes api/library.api.md, which a test compares it with.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
execFileSync(process.execPath, [tsc, '-p', 'tsconfig.types.json'], { stdio: 'inherit' });

const { errorCount } = Extractor.invoke(ExtractorConfig.loadFileAndPrepare('api-extractor.json'), {
  localBuild: process.argv.includes('--accept'),
  messageCallback(message) {
    // A changed API fails its test, and must not fail an install.
    if (message.messageId.startsWith('console-')) message.logLevel = 'none';
  },
});
if (errorCount > 0) process.exit(1);
