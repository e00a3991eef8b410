import { NOT_FOUND, PairIndex, VM_STATES } from '@ljprof/base';
import { CALLERS_UNKNOWN_FRAME, FrameTable, NO_STACK, StackBuilder } from '@ljprof/profile';
import { LuaFrameKind, type Sample, State } from '../../decode/sysprof/sample';
import { builtinName } from '../../symtab/builtins';
import type { Symtab } from '../../symtab/symtab';
import type { AggregateOptions } from '../aggregation';
import { LuaResolver } from '../frames/lua-resolver';
import { STANDARD_NAMING, STATE_LEAVES } from '../frames/naming';
import { NativeResolver } from '../frames/native-resolver';
import { SlotCache } from '../frames/slot-cache';
import { isEntry } from './host-roles';
import { Placement } from './placement';
import { ResolvedSample } from './resolved-sample';

/** Makes one stack of a sample's Lua and host frames, in the order that they ran. */
export class StackJoiner {
  readonly table = new FrameTable();
  readonly stacks = new StackBuilder();
  readonly placement: Placement;
  readonly lua: LuaResolver;
  /** Whether two addresses of one symbol, or of none, can be two frames. */
  readonly tellsAddressesApart: boolean;

  private readonly resolved: ResolvedSample;
  private readonly natives: NativeResolver;
  private readonly builtins = new PairIndex();
  private readonly frameOfBuiltin = new SlotCache();
  private readonly leafOfState: readonly number[];
  private readonly wholeHostStacks: boolean;
  private callersUnknown?: number;

  constructor(symtab: Symtab, options: AggregateOptions) {
    const { naming = STANDARD_NAMING, exactAddresses = false, wholeHostStacks = false } = options;
    this.resolved = new ResolvedSample(symtab);
    this.placement = new Placement(this.resolved, symtab);
    this.lua = new LuaResolver(symtab, this.table, naming);
    this.natives = new NativeResolver(symtab, this.table, naming, exactAddresses);
    this.wholeHostStacks = wholeHostStacks;
    this.tellsAddressesApart = exactAddresses || naming.native(undefined, 0n).address !== undefined;
    this.leafOfState = VM_STATES.map((state) => {
      const name = STATE_LEAVES[state];
      return name && !wholeHostStacks ? this.table.add({ kind: 'vm', name }) : NOT_FOUND;
    });
  }

  forgetLua(slot: number): void {
    this.lua.forget(slot);
  }

  forgetNative(slot: number): void {
    this.natives.forget(slot);
    this.resolved.roles.forget(slot);
  }

  /** The sample's stack, which is `NO_STACK` if it has no frames. */
  join(sample: Sample): number {
    const { stacks, resolved, placement } = this;
    if (sample.state === State.Trace) {
      const { low, high, line } = sample.lua;
      const root = this.wholeHostStacks
        ? NO_STACK
        : stacks.child(NO_STACK, (this.callersUnknown ??= this.table.add(CALLERS_UNKNOWN_FRAME)));
      const luaFunction = stacks.child(root, this.lua.frameAt(low[0], high[0], line[0]));
      return stacks.child(luaFunction, this.lua.traceFrame(sample.traceNumber));
    }

    resolved.load(sample);
    placement.place();
    const { hostDepth, luaDepth, luaKind, hostRole } = resolved;
    let stack = NO_STACK;
    let luaIndex = placement.firstLive;
    let shownAsBuiltin = NOT_FOUND;
    for (let host = -1; host <= hostDepth; host++) {
      if (host >= 0 && host < hostDepth) {
        const givesWay = isEntry(hostRole[host]) || host === shownAsBuiltin;
        if (!givesWay || this.wholeHostStacks)
          stack = stacks.child(stack, this.hostFrame(sample, host));
      }
      for (; luaIndex < luaDepth && placement.hostIndex[luaIndex] === host; luaIndex++) {
        // A function on both stacks shows once: a builtin by its Lua name, and C with its address.
        const endsRun = luaIndex + 1 === luaDepth || placement.hostIndex[luaIndex + 1] !== host;
        if (endsRun && resolved.isSameFunction(luaIndex, host + 1)) {
          if (luaKind[luaIndex] === LuaFrameKind.C) continue;
          shownAsBuiltin = host + 1;
        }
        stack = stacks.child(stack, this.luaFrame(sample, luaIndex));
      }
    }
    const leaf = this.leafOfState[sample.state];
    return leaf === NOT_FOUND ? stack : stacks.child(stack, leaf);
  }

  /** Whether the sample that was last joined ran under Lua functions which it does not name. */
  lacksCallers({ state }: Sample): boolean {
    if (state === State.Interp) return !this.placement.isOutsideLua();
    return state > State.CFunction || this.placement.isLoneFinalizer();
  }

  private hostFrame({ host }: Sample, index: number): number {
    const { resolved } = this;
    const frame = host.depth - 1 - index;
    const isReturnAddress = frame > 0 || !resolved.endsAtFunctionStart;
    return this.natives.frameAt(
      resolved.hostSlot[index],
      host.low[frame],
      host.high[frame],
      isReturnAddress,
    );
  }

  private luaFrame({ lua }: Sample, index: number): number {
    const frame = lua.depth - 1 - index;
    const id = this.resolved.luaId[index];
    switch (lua.kind[frame]) {
      case LuaFrameKind.Lua:
        return this.lua.frameAt(lua.low[frame], lua.high[frame], lua.line[frame]);
      case LuaFrameKind.C:
        return this.natives.frameAt(id, lua.low[frame], lua.high[frame], false);
      default:
        return this.builtinFrame(id);
    }
  }

  private builtinFrame(id: number): number {
    const builtin = this.builtins.intern(id, 0);
    const frame = this.frameOfBuiltin.get(builtin);
    if (frame !== NOT_FOUND) return frame;
    return this.frameOfBuiltin.set(
      builtin,
      this.table.add({ kind: 'builtin', name: builtinName(id >>> 0) }),
    );
  }
}
