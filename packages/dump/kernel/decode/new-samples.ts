import { C_FUNCTION, LUA_FRAME, DecodedSample, TRACE } from '../shared/samples';
import { NEW_SAMPLES, outcome } from './layout';
import { AddressCache } from './address-cache';
import { LUA_STACK_END } from './sample-key';
import { Uleb } from './uleb';

/** Returns where the frame ends. */
function addLuaFrame(sample: DecodedSample, kind: u32, start: usize): usize {
  const frame = sample.frame(sample.luaDepth++);
  const end = start + Uleb.length(start);
  frame.kind = <u16>kind;
  frame.address = Uleb.value(start);
  frame.id = <i32>frame.address;
  if (kind !== LUA_FRAME) return end;
  const line = Uleb.line(end);
  frame.id = Uleb.fitsWord(start) ? AddressCache.lua(start, line) : AddressCache.askForLua(start, line);
  return end + Uleb.length(end);
}

function addStacks(sample: DecodedSample, start: usize): void {
  let at = start;
  if (sample.state - 1 < C_FUNCTION) {
    while (<u32>load<u8>(at) !== LUA_STACK_END) at = addLuaFrame(sample, load<u8>(at), at + 1);
    at++;
  }
  for (; load<u8>(at) !== 0; at += Uleb.length(at)) {
    const frame = sample.frame(sample.luaDepth + sample.hostDepth++);
    frame.address = Uleb.value(at);
    frame.id = AddressCache.hostSlot(frame.address, sample.hostDepth === 1);
    outcome.hasHostFrames = 1;
  }
}

/** Adds the frames of the sample at an address to the batch. It must be whole and sound. */
export function addNewSample(start: usize, number: u32): void {
  const sample = changetype<DecodedSample>(NEW_SAMPLES + outcome.newBytes);
  sample.number = number;
  sample.state = load<u8>(start);
  sample.luaDepth = sample.hostDepth = 0;
  if (sample.state === TRACE) {
    sample.luaDepth = 1;
    addLuaFrame(sample, LUA_FRAME, start + 1 + Uleb.length(start + 1));
    sample.frame(0).id = AddressCache.traceFrame(Uleb.line(start + 1));
  } else {
    addStacks(sample, start + 1);
  }
  outcome.newBytes = <u32>(sample.end - NEW_SAMPLES);
}
