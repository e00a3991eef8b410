// Answers of the host, so that it is asked about a symbol only once. Each is kept plus one, and 0 means none.
import { StackFrame } from '../shared/samples';
import { GrowingColumn } from './column';
import {
  findFunction,
  frameOfBuiltin,
  frameOfFunction,
  frameOfState,
  frameOfSymbol,
  roleOfSymbol,
  traitsOfBuiltin,
} from './host';
import { Role } from './roles';

@unmanaged
class CFunction {
  address: u64;
  /** What `findFunction` gave. */
  found: i32;
  frame: i32;
  isKnown: bool;
}

const FUNCTION_BITS: u32 = 9;
const FUNCTION_BYTES: u32 = 24;
const FUNCTIONS = memory.data(<i32>(FUNCTION_BYTES << FUNCTION_BITS), 8);
let knowsFunctions = false;

/** No LuaJIT has more. */
const BUILTIN_COUNT: u32 = 256;
const STATE_COUNT = 16;

const roles = GrowingColumn.make<i32>();
const symbolFrames = GrowingColumn.make<i32>();
const traits = GrowingColumn.make<i32>();
const builtinFrames = GrowingColumn.make<i32>();
const stateFrames = GrowingColumn.make<i32>();
traits.makeRoom(BUILTIN_COUNT);
builtinFrames.makeRoom(BUILTIN_COUNT);
stateFrames.makeRoom(STATE_COUNT);

function functionAt(address: u64): CFunction {
  const index = <u32>((address * 0x9e3779b97f4a7c15) >> (64 - FUNCTION_BITS));
  const entry = changetype<CFunction>(FUNCTIONS + index * FUNCTION_BYTES);
  if (!entry.isKnown || entry.address !== address) {
    entry.address = address;
    entry.found = findFunction(<i32>address, <i32>(address >> 32));
    entry.frame = 0;
    entry.isKnown = knowsFunctions = true;
  }
  return entry;
}

export class Answers {
  @inline static role(slot: i32): i32 {
    if (slot < 0) return Role.None;
    if (roles[slot] === 0) roles[slot] = roleOfSymbol(slot) + 1;
    return roles[slot] - 1;
  }

  @inline static symbolFrame(slot: i32): i32 {
    if (symbolFrames[slot] === 0) symbolFrames[slot] = frameOfSymbol(slot) + 1;
    return symbolFrames[slot] - 1;
  }

  /** Fills in the slot of a C function on a Lua stack, and whether the symbol is its own. */
  static lookUp(frame: StackFrame): void {
    const found = functionAt(frame.address).found;
    frame.id = found >> 1;
    frame.mark = <u16>(found & 1);
  }

  static functionFrame(address: u64): i32 {
    const entry = functionAt(address);
    if (entry.frame === 0)
      entry.frame = frameOfFunction(entry.found >> 1, <i32>address, <i32>(address >> 32)) + 1;
    return entry.frame - 1;
  }

  static traits(id: i32): i32 {
    if (<u32>id >= BUILTIN_COUNT) return 0;
    if (traits[id] === 0) traits[id] = traitsOfBuiltin(id) + 1;
    return traits[id] - 1;
  }

  static builtinFrame(id: i32): i32 {
    if (<u32>id >= BUILTIN_COUNT) return frameOfBuiltin(id);
    if (builtinFrames[id] === 0) builtinFrames[id] = frameOfBuiltin(id) + 1;
    return builtinFrames[id] - 1;
  }

  /** Kept plus two, since it may be -1. */
  static stateFrame(state: i32): i32 {
    if (stateFrames[state] === 0) stateFrames[state] = frameOfState(state) + 2;
    return stateFrames[state] - 2;
  }
}

/** Call it at the start with the last slot, and for each C symbol that is new or has changed. */
export function forgetSymbol(slot: i32): void {
  roles.makeRoom(slot + 1);
  symbolFrames.makeRoom(slot + 1);
  roles[slot] = 0;
  symbolFrames[slot] = 0;
  if (knowsFunctions) memory.fill(FUNCTIONS, 0, FUNCTION_BYTES << FUNCTION_BITS);
  knowsFunctions = false;
}
