// Whether the bytes at some place can be one of sysprof's events, for finding the way after damage.
import { NOT_FOUND } from '@ljprof/base';
import type { NativeSymbols } from '../../symtab/native-symbols';
import type { Probe } from '../damage/probe';
import { C_SYMBOL, LUA_STACK_END, LUA_SYMBOL, LuaFrameKind, State, TRACE_SYMBOL } from './sample';

/** sysprof keeps far fewer. */
const MOST_HOST_FRAMES = 4096;
const MOST_LUA_FRAMES = 65_536;
/** Empty samples and null frames. */
const MOST_ZEROS = 64;

function hasLuaStack(probe: Probe): boolean {
  for (let depth = 0; depth < MOST_LUA_FRAMES && !probe.isPastEnd; depth++) {
    const kind = probe.byte();
    if (kind === LUA_STACK_END) return true;
    const isSound =
      kind === LuaFrameKind.Builtin
        ? probe.hasLine()
        : (kind === LuaFrameKind.C || kind === LuaFrameKind.Lua) &&
          probe.hasAddress() &&
          (kind === LuaFrameKind.C || probe.hasLine());
    if (!isSound) return false;
  }
  return false;
}

/** Broken unwinding leaves a few addresses that are in no code, and garbage has little else. */
function hasHostStack(probe: Probe, natives: NativeSymbols): boolean {
  let strays = 0;
  for (let depth = 0; depth < MOST_HOST_FRAMES && !probe.isPastEnd; depth++) {
    if (probe.peek() === 0) return probe.byte() === 0;
    const address = probe.number();
    const [low, high] = [address | 0, (address / 2 ** 32) | 0];
    if (natives.size > 0 && natives.ownerAmong(natives.floor(low, high), low, high) === NOT_FOUND)
      strays++;
    if (Number.isNaN(address) || strays > 4 + depth / 2) return false;
  }
  return false;
}

export function isSoundEvent(probe: Probe, version: number, natives: NativeSymbols): boolean {
  // Zeros are skipped, not counted: what they are can be told only by reading up to them.
  for (let zeros = 0; probe.peek() === 0; zeros++) {
    probe.byte();
    if (zeros > MOST_ZEROS) return false;
    if (probe.peek() > TRACE_SYMBOL) return hasHostStack(probe, natives);
  }
  const header = probe.byte();
  if (header === State.Trace) return probe.hasTraceSymbol();
  if (header < State.Trace)
    return (header > State.CFunction || hasLuaStack(probe)) && hasHostStack(probe, natives);
  if (version === 1) return header === LUA_SYMBOL && probe.hasNativeSymbol();
  if (header === LUA_SYMBOL) return probe.hasLuaSymbol();
  return header === C_SYMBOL
    ? probe.hasNativeSymbol()
    : header === TRACE_SYMBOL && probe.hasTraceSymbol();
}
