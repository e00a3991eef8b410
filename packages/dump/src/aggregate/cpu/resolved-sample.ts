import { NOT_FOUND, withRoom } from '@ljprof/base';
import { LuaFrameKind, type Sample } from '../../decode/sysprof/sample';
import type { Symtab } from '../../symtab/symtab';
import { HostRoles, Role } from './host-roles';

/** A sample's two stacks, outermost frame first, with their C addresses looked up. */
export class ResolvedSample {
  readonly roles: HostRoles;

  hostDepth = 0;
  /** Slots of C symbols, or `NOT_FOUND`. */
  hostSlot = new Int32Array(64);
  hostRole = new Int32Array(64);
  /** Whether the innermost host address is the first byte of a function, and so no return address. */
  endsAtFunctionStart = false;

  luaDepth = 0;
  luaKind = new Uint8Array(64);
  /** A builtin's id, or the slot of a C function's symbol. */
  luaId = new Int32Array(64);
  /** For a C function, whether the symbol is its own and not merely the nearest. */
  luaHasOwnSymbol = new Uint8Array(64);

  constructor(private readonly symtab: Symtab) {
    this.roles = new HostRoles(symtab);
  }

  get isRooted(): boolean {
    return this.hostDepth > 0 && this.hostRole[0] === Role.Root;
  }

  /** Whether the host frame at an index is the C function or builtin of a Lua frame. */
  isSameFunction(luaIndex: number, hostIndex: number): boolean {
    if (hostIndex >= this.hostDepth) return false;
    const id = this.luaId[luaIndex];
    if (this.luaKind[luaIndex] === LuaFrameKind.Builtin) {
      return this.hostRole[hostIndex] === Role.FirstBuiltin + id;
    }
    return (
      this.luaKind[luaIndex] === LuaFrameKind.C &&
      id !== NOT_FOUND &&
      this.hostSlot[hostIndex] === id
    );
  }

  load(sample: Sample): void {
    this.loadHost(sample);
    this.loadLua(sample);
  }

  private loadHost({ host: { depth, low, high } }: Sample): void {
    const { natives } = this.symtab;
    this.hostDepth = depth;
    if (depth === 0) return;
    const hostSlot = (this.hostSlot = withRoom(this.hostSlot, depth));
    const hostRole = (this.hostRole = withRoom(this.hostRole, depth));
    for (let frame = 0, index = depth - 1; frame < depth; frame++, index--) {
      hostSlot[index] = natives.findHostFrame(low[frame], high[frame], frame);
      hostRole[index] = this.roles.of(hostSlot[index]);
    }
    const innermost = hostSlot[depth - 1];
    this.endsAtFunctionStart =
      innermost !== NOT_FOUND && natives.startsAt(innermost, low[0], high[0]);
  }

  private loadLua({ lua: { depth, kind, low, high } }: Sample): void {
    const { natives } = this.symtab;
    this.luaDepth = depth;
    if (depth > this.luaKind.length) {
      this.luaKind = withRoom(this.luaKind, depth);
      this.luaId = withRoom(this.luaId, depth);
      this.luaHasOwnSymbol = withRoom(this.luaHasOwnSymbol, depth);
    }
    for (let frame = 0, index = depth - 1; frame < depth; frame++, index--) {
      this.luaKind[index] = kind[frame];
      this.luaId[index] = low[frame];
      if (kind[frame] !== LuaFrameKind.C) continue;
      const slot = (this.luaId[index] = natives.findFunction(low[frame], high[frame]));
      this.luaHasOwnSymbol[index] = Number(
        slot !== NOT_FOUND && natives.startsAt(slot, low[frame], high[frame]),
      );
    }
  }
}
