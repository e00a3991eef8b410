// Takes the reference zstd decoder, as WebAssembly, out of the zstddec package. That package's own
// interface cannot be fed a chunk at a time, and ignores the decoder's errors.
import { readFileSync, writeFileSync } from 'node:fs';

const text = readFileSync(new URL(import.meta.resolve('zstddec/stream')), 'utf8');
const [, base64] = /const wasm = "([^"]+)"/.exec(text);
writeFileSync(
  new URL('../packages/read/src/compression/zstd.generated.ts', import.meta.url),
  `/*! zstd (c) Meta Platforms, Inc., BSD-3-Clause; built for zstddec (c) Don McCurdy, MIT. */\nexport const ZSTD_MODULE: string = '${base64}';\n`,
);
