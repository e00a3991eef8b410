import { NOT_FOUND } from '@ljprof/base';
import type { NativeSymbols } from '../../symtab/native-symbols';
import type { Probe } from '../damage/probe';
import { C_SYMBOL, LUA_SYMBOL, type Sample, State, TRACE_SYMBOL } from './sample';

/** sysprof keeps far fewer. */
const MOST_HOST_FRAMES = 4096;
/** Empty samples and null frames. */
const MOST_ZEROS = 128;

/** Whether the address of a host frame lies in no code that the dump knows of. */
export function isStray(sample: Sample, hostFrame: number, natives: NativeSymbols): boolean {
  const low = sample.low(sample.luaDepth + hostFrame);
  const high = sample.high(sample.luaDepth + hostFrame);
  return natives.size > 0 && natives.ownerAmong(natives.floor(low, high), low, high) === NOT_FOUND;
}

/** Broken unwinding leaves a few stray addresses, and garbage has little else. */
function isSoundSample(sample: Sample, natives: NativeSymbols): boolean {
  if (sample.isImpossible || sample.hostDepth > MOST_HOST_FRAMES) return false;
  for (let frame = 0, strays = 0; frame < sample.hostDepth; frame++) {
    if (isStray(sample, frame, natives) && ++strays > 4 + frame / 2) return false;
  }
  return true;
}

/** Passes over one event, and says whether sysprof could have written it. It overwrites `sample`. */
export function isSoundEvent(
  probe: Probe,
  sample: Sample,
  version: number,
  natives: NativeSymbols,
): boolean {
  // Zeros are skipped, not counted: what they are can be told only by reading up to them.
  const zeros = probe.skipZeros(MOST_ZEROS);
  if (zeros === MOST_ZEROS) return false;
  if (zeros > 0 && probe.peek() > TRACE_SYMBOL) probe.position--;
  if (probe.peek() <= State.Trace) {
    const makesSense = sample.read(probe.position);
    probe.position = sample.end;
    return makesSense && isSoundSample(sample, natives);
  }
  const header = probe.byte();
  if (version === 1) return header === LUA_SYMBOL && probe.hasNativeSymbol();
  if (header === LUA_SYMBOL) return probe.hasLuaSymbol();
  return header === C_SYMBOL
    ? probe.hasNativeSymbol()
    : header === TRACE_SYMBOL && probe.hasTraceSymbol();
}
