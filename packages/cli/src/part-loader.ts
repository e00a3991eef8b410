// Compiling takes about 20 ms of every call, and Node 20 has no compile cache. So the
// build keeps V8's bytecode for the command's parts. Another version of V8 ignores it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

interface Part {
  readonly script: Script;
  readonly exports: object;
}

/** Loads the files of dist/ as `require` would. */
export class PartLoader {
  private readonly parts = new Map<string, Part>();

  constructor(private readonly folder: string) {}

  readonly load = Object.assign((id: string): unknown => this.exportsOf(id), {
    resolve: require.resolve,
  });

  /** Keeps the bytecode of every function that has run so far. */
  saveBytecode(): void {
    for (const [id, { script }] of this.parts)
      writeFileSync(this.cacheOf(id), script.createCachedData());
  }

  private cacheOf(id: string): string {
    return join(this.folder, 'bytecode', `${id}.bin`);
  }

  private exportsOf(id: string): unknown {
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    if (!id.startsWith('./')) return require(id);
    const known = this.parts.get(id);
    if (known) return known.exports;
    const [filename, cache] = [join(this.folder, id), this.cacheOf(id)];
    const script = new Script(
      `(function (exports, require, __dirname) {${readFileSync(filename, 'utf8')}\n})`,
      {
        filename,
        cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
      },
    );
    const exports = {};
    this.parts.set(id, { script, exports });
    script.runInThisContext()(exports, this.load, this.folder);
    return exports;
  }
}
