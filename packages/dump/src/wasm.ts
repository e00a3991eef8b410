import { bytesOfBase64 } from '@ljprof/base';

export const PAGE_BYTES = 65_536;

export function compileKernel(base64: string): WebAssembly.Module {
  return new WebAssembly.Module(bytesOfBase64(base64));
}
