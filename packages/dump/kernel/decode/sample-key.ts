// A sample's key is its state, what each Lua frame means, and its host stack's number. Samples with one key count alike,
// whatever their addresses, and a key stays right when a Lua address is used again. This is the
// shortcut for the usual sample; sample-reader.ts has the whole grammar.

import {
  BUILTIN_FRAME,
  C_FRAME,
  C_FUNCTION,
  INTERP,
  LUA_FRAME,
  LUA_STACK_END,
  TRACE,
} from '../shared/samples';
import { HostStacks, LONGEST_HOST_STACK, SLOTS_END } from './host-stacks';
import { outcome, PATTERNS } from './layout';
import { AddressCache } from './address-cache';
import { Uleb } from './uleb';

const LAST_HEADER: u8 = 12;

export const KEY: usize = SLOTS_END;
/** A longer sample is left to the decoder. */
const KEY_LIMIT: usize = KEY + (64 << 10);

/** Whether an event follows. If not, damage may have ended the sample early. */
function isBorneOut(end: usize, limit: usize): bool {
  return end + 1 < limit && load<u8>(end) <= LAST_HEADER && load<u16>(end) !== 0;
}

export class SampleKey {
  /** The bytes of the key that was made last. */
  static length: u32 = 0;

  /**
   * Makes the key of the sample at an address, and returns where the sample ends. Returns 0
   * for all that the decoder has to judge: a cut, damage, or what may be a null frame.
   */
  @inline static read(start: usize, limit: usize): usize {
    const state = <u32>load<u8>(start);
    if (state === TRACE) return SampleKey.readTrace(start + 1, limit);
    if (state > TRACE || (state === INTERP && load<u8>(start, 1) < 0x80)) return 0;
    let at = start + 1;
    let end = KEY + 4;

    if (state - 1 < C_FUNCTION) {
      for (let kind = <u32>load<u8>(at++); kind !== LUA_STACK_END; kind = <u32>load<u8>(at++)) {
        if (!Uleb.fitsWord(at)) return 0;
        const number = at;
        at += Uleb.length(at);
        if (kind === LUA_FRAME) {
          const line = Uleb.line(at);
          at += Uleb.length(at);
          if (at > limit) return 0;
          if (outcome.hasLongNumber) return 0;
          store<u32>(end, (AddressCache.luaFrameAt(number, line) << 2) | kind);
        } else {
          if (kind - C_FRAME > BUILTIN_FRAME - C_FRAME || at > limit) return 0;
          // The whole address, since it matters whether a C function has a symbol of its own.
          store<u32>(end, kind);
          store<u64>(end, Uleb.digits(number), 4);
          end += 8;
        }
        if (end > KEY_LIMIT) return 0;
        end += 4;
      }
    }

    const sampleEnd = HostStacks.endOf(at);
    if (!isBorneOut(sampleEnd, limit) || sampleEnd - at > <usize>LONGEST_HOST_STACK) return 0;
    const host = HostStacks.identify(at, <u32>(sampleEnd - at));
    if (host === 0) return 0;
    assert(end <= PATTERNS);
    store<u32>(KEY, (host << 4) | state);
    SampleKey.length = <u32>(end - KEY);
    return sampleEnd;
  }

  static readTrace(numberAt: usize, limit: usize): usize {
    const addressAt = numberAt + Uleb.length(numberAt);
    const lineAt = addressAt + Uleb.length(addressAt);
    const end = lineAt + Uleb.length(lineAt);
    if (outcome.hasLongNumber || !Uleb.fitsWord(addressAt) || !isBorneOut(end, limit)) return 0;
    store<u32>(KEY, (AddressCache.luaFrameAt(addressAt, Uleb.line(lineAt)) << 4) | TRACE);
    store<u32>(KEY, AddressCache.traceFrame(Uleb.line(numberAt)), 4);
    SampleKey.length = 8;
    return end;
  }
}
