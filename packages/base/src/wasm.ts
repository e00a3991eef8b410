import { bytesOfBase64 } from './text/base64';

export const PAGE_BYTES = 65_536;

/** Returns what makes an instance of a kernel. The first call compiles it. */
export function kernelMaker<Exports, Host = object>(base64: string): (host: Host) => Exports {
  let compiled: WebAssembly.Module | undefined;
  return (host) => {
    compiled ??= new WebAssembly.Module(bytesOfBase64(base64));
    return new WebAssembly.Instance(compiled, { host: Object(host) }).exports as Exports;
  };
}
