import { printable } from '@ljprof/base';
import { RecentCache } from '../bytes/recent-cache';
import { functionName } from './function-name';
import { simpleName } from './simple-name';
import { withMemoryLimit } from './wasm-memory-limit';

/** What we call in the WebAssembly module of `gecko-profiler-demangle`. */
interface DemanglerExports {
  readonly memory: WebAssembly.Memory;
  __wbindgen_malloc(size: number, alignment: number): number;
  __wbindgen_free(pointer: number, size: number, alignment: number): void;
  /** Frees its input. */
  demangle_any(pointer: number, length: number): [pointer: number, length: number];
}

const MANGLED = /^_[ZR][\w$.]+$/;
/** 4 MiB. A name can refer to its own parts, so that 200 bytes would demangle to gigabytes. */
const MAX_WASM_PAGES = 64;
const CACHED_NAMES = 4096;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Turns symbols, which are printable text, into the names of frames. */
export class Demangler {
  private module?: WebAssembly.Module;
  private instance?: DemanglerExports;
  private isUnavailable = false;
  private readonly names = new RecentCache(
    CACHED_NAMES,
    (bare: string) => simpleName(bare) ?? this.nameOfMangled(bare),
  );

  /** `loadWasm` is called for the first mangled name that is not simple, if there is one. */
  constructor(private readonly loadWasm: () => Uint8Array) {}

  /** A symbol that is not mangled, or not validly, loses only its `@@VERSION`. */
  nameOf(symbol: string): string {
    const bare = withoutVersion(symbol);
    return MANGLED.test(bare) ? this.names.get(bare) : bare;
  }

  private nameOfMangled(bare: string): string {
    const signature = this.demangle(bare);
    // The module answers a name that it cannot read with that name, less its underscore.
    return signature === undefined ||
      (bare.endsWith(signature) && signature.length >= bare.length - 1)
      ? bare
      : printable(functionName(signature));
  }

  private demangle(symbol: string): string | undefined {
    if (this.isUnavailable) return undefined;
    try {
      const wasm = (this.instance ??= this.instantiate());
      const input = wasm.__wbindgen_malloc(symbol.length, 1);
      new Uint8Array(wasm.memory.buffer).set(encoder.encode(symbol), input);
      const [output, length] = wasm.demangle_any(input, symbol.length);
      const signature = decoder.decode(new Uint8Array(wasm.memory.buffer, output, length).slice());
      wasm.__wbindgen_free(output, length, 1);
      return signature;
    } catch {
      // WebAssembly does not start under `--jitless` or a low `ulimit -v`.
      this.isUnavailable = this.instance === undefined;
      // A trap leaves the module's heap in no known state.
      this.instance = undefined;
      return undefined;
    }
  }

  private instantiate(): DemanglerExports {
    this.module ??= new WebAssembly.Module(withMemoryLimit(this.loadWasm(), MAX_WASM_PAGES));
    // Its one import fills a table of JavaScript values, which demangling never uses.
    const imports = { './index_bg.js': { __wbindgen_init_externref_table: () => {} } };
    return new WebAssembly.Instance(this.module, imports).exports as unknown as DemanglerExports;
  }
}

export function withoutVersion(symbol: string): string {
  const at = symbol.indexOf('@', 1);
  return at < 0 ? symbol : symbol.slice(0, at);
}
