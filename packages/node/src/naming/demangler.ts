import { readFileSync } from 'node:fs';
import { Demangler } from '@ljprof/symbolizer';

/** The package's own entry point needs a bundler, so its WebAssembly is loaded directly. */
export const readDemangler = (): Buffer =>
  readFileSync(require.resolve('gecko-profiler-demangle/index_bg.wasm'));

export const demangler = new Demangler(readDemangler);
