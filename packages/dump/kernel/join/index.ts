// Joins samples' stacks and counts them, in AssemblyScript. src/aggregate/cpu/stack-joiner.ts is its TypeScript side.

import { C_FRAME, C_FUNCTION, INTERP, DecodedSample, TRACE } from '../shared/samples';
import { GrowingColumn } from './column';
import { Pairs } from './pairs';
import { Placement } from './placement';
import { Sample } from './sample';
import { Stacks } from './stacks';

export { forgetSymbol } from './answers';

/** What tells apart the samples of one stack: a VM state in the low bits, and these. */
export const enum Label {
  StateBits = 15,
  /** It ran under Lua functions which it does not name. */
  LacksCallers = 16,
  Stale = 32,
  /**
   * A Lua stack that ends in C, with no host frames. In mode L that is ordinary, but among host
   * stacks it means that the sample fell in a switch between fibers. Only the end tells the mode.
   */
  StaleUnlessModeL = 64,
}

/** What the host reads. A tally is the samples of one stack that have the same labels. */
export const enum Output {
  ParentOfStack,
  FrameOfStack,
  StackOfTally,
  LabelsOfTally,
  SamplesOfTally,
}

const tallies = Pairs.make();
const samplesOfTally = GrowingColumn.make<f64>();
const tallyOfNumber = GrowingColumn.make<i32>();
const input = GrowingColumn.make<u64>();

export function start(
  hasInterpreterSymbols: bool,
  hasFibers: bool,
  tellsAddressesApart: bool,
  keepsInterpreter: bool,
): void {
  Placement.hasInterpreterSymbols = hasInterpreterSymbols;
  Placement.canFindStale = hasInterpreterSymbols && hasFibers;
  Stacks.tellsAddressesApart = tellsAddressesApart;
  Stacks.keepsInterpreter = keepsInterpreter;
}

/** Where the host puts a batch: the numbers of its samples, after those that are new. */
export function roomForBatch(bytes: i32): usize {
  input.makeRoom(bytes / 8 + 1);
  return input.start;
}

function labelsOfPlaced(state: u32): i32 {
  const lacksCallers =
    state === INTERP
      ? !Placement.isOutsideLua()
      : state > C_FUNCTION || Placement.isLoneFinalizer();
  const labels = (<i32>state) | (lacksCallers ? Label.LacksCallers : 0);
  if (Placement.firstLive > 0) return labels | Label.Stale;
  const mayBeSwitch =
    Placement.canFindStale &&
    Sample.hostDepth === 0 &&
    Sample.luaDepth > 0 &&
    Sample.kind(Sample.luaDepth - 1) === C_FRAME;
  return mayBeSwitch ? labels | Label.StaleUnlessModeL : labels;
}

function tallyOf(sample: DecodedSample): i32 {
  if (sample.state === TRACE)
    return tallies.intern(Stacks.ofTrace(sample), (<i32>TRACE) | Label.LacksCallers);
  Sample.load(sample);
  Placement.place();
  return tallies.intern(Stacks.ofPlaced(sample.state), labelsOfPlaced(sample.state));
}

/** Counts a batch, and turns each of its numbers into a tally. */
export function countBatch(newBytes: i32, count: i32): void {
  const numbers = input.start + newBytes;
  for (let at = input.start; at < numbers; at = changetype<DecodedSample>(at).end) {
    const sample = changetype<DecodedSample>(at);
    tallyOfNumber.makeRoom(sample.number + 1);
    tallyOfNumber[sample.number] = tallyOf(sample);
  }
  samplesOfTally.makeRoom(tallies.size);
  for (let at = numbers; at < numbers + 4 * count; at += 4) {
    const tally = tallyOfNumber[load<i32>(at)];
    samplesOfTally[tally] += 1;
    store<i32>(at, tally);
  }
}

export function lengthOf(output: Output): i32 {
  return output < Output.StackOfTally ? Stacks.table.size : tallies.size;
}

export function addressOf(output: Output): usize {
  if (output === Output.ParentOfStack) return Stacks.table.first.start;
  if (output === Output.FrameOfStack) return Stacks.table.second.start;
  if (output === Output.StackOfTally) return tallies.first.start;
  return output === Output.LabelsOfTally ? tallies.second.start : samplesOfTally.start;
}

/** The stack that is only this frame. */
export function rootOf(frame: i32): i32 {
  return Stacks.table.intern(-1, frame);
}
