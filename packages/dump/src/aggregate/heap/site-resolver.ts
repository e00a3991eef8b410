import { FrameTable } from '@ljprof/profile';
import { Source } from '../../decode/memprof/heap-events';
import type { Symtab } from '../../symtab/symtab';
import type { AggregateOptions } from '../aggregation';
import { LuaResolver } from '../frames/lua-resolver';
import { INTERNAL_FRAME, STANDARD_NAMING } from '../frames/naming';
import { NativeResolver } from '../frames/native-resolver';

export const INTERNAL_SITE = 0;

/** Says where an allocation event happened. A site is an index into `table.frames`. */
export class SiteResolver {
  readonly table = new FrameTable();
  readonly lua: LuaResolver;
  readonly natives: NativeResolver;

  constructor(
    private readonly symtab: Symtab,
    {
      naming = STANDARD_NAMING,
      exactAddresses = false,
    }: Pick<AggregateOptions, 'naming' | 'exactAddresses'>,
  ) {
    this.table.add(INTERNAL_FRAME);
    this.lua = new LuaResolver(symtab, this.table, naming);
    this.natives = new NativeResolver(symtab, this.table, naming, exactAddresses);
  }

  /** A trace's number is its `low`. */
  resolve(source: Source, low: number, high: number, line: number): number {
    switch (source) {
      case Source.Lua:
        return this.lua.frameAt(low, high, line);
      case Source.C:
        return this.natives.frameAt(this.symtab.natives.findFunction(low, high), low, high, false);
      case Source.Trace:
        return this.lua.traceFrame(low);
      default:
        return INTERNAL_SITE;
    }
  }
}
