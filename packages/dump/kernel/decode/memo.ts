// Numbers samples, so that those with one key have one number, and gathers them in a batch.

import { HostStacks } from './host-stacks';
import { BATCH, BATCH_BYTES, outcome, USUAL_NEW_BYTES, WINDOW } from './layout';
import { AddressCache } from './address-cache';
import { KEY, SampleKey } from './sample-key';
import { addNewSample } from './sample-reader';
import { Kind, Table } from './table';

/** More than a sample's key, host bytes and host functions take together. */
const ROOM_FOR_SAMPLE: usize = 256 << 10;

/** Whether the batch must be emptied before another sample. */
function isFull(): bool {
  if (outcome.samples === <u32>BATCH_BYTES / 4 || outcome.newBytes > <u32>USUAL_NEW_BYTES)
    return true;
  if (Table.hasRoom(ROOM_FOR_SAMPLE)) return false;
  // Numbers start again with the table, and each must have one meaning in a batch.
  if (outcome.samples === 0) Table.clear();
  return outcome.samples > 0;
}

function addToBatch(number: u32): void {
  assert(outcome.samples < <u32>BATCH_BYTES / 4);
  store<u32>(BATCH + 4 * outcome.samples++, number);
}

/** Gives a number to the sample whose key was last read. */
function remember(start: usize, limit: usize): u32 {
  const number = Table.count + 1;
  Table.set(Kind.Sample, KEY, SampleKey.length, number);
  addNewSample(start, limit, number);
  return number;
}

/**
 * Adds the samples that come next to the batch, up to one that the decoder has to judge; with
 * `isWary`, that is any new one. Returns whether it stopped for lack of room.
 */
export function matchSamples(position: u32, end: u32, isWary: bool): bool {
  const limit = WINDOW + end;
  let at = WINDOW + position;
  outcome.hasLongNumber = 0;
  while (!isFull()) {
    const next = SampleKey.read(at, limit);
    if (next === 0) break;
    const known = Table.get(Kind.Sample, KEY, SampleKey.length);
    if (known === 0 && isWary) break;
    addToBatch(known !== 0 ? known : remember(at, limit));
    outcome.state = load<u8>(at);
    at = next;
  }
  outcome.position = <u32>(at - WINDOW);
  return isFull();
}

/** Adds the sample that `matchSamples` stopped at, now that the decoder has judged it. */
export function takeSample(position: u32, end: u32): void {
  const start = WINDOW + position;
  outcome.hasLongNumber = 0;
  if (SampleKey.read(start, WINDOW + end) !== 0) {
    const known = Table.get(Kind.Sample, KEY, SampleKey.length);
    addToBatch(known !== 0 ? known : remember(start, WINDOW + end));
  } else {
    addNewSample(start, WINDOW + end, ++Table.count);
    addToBatch(Table.count);
  }
}

/** Call it when a C symbol changes. The batch must be empty. */
export function forgetSamples(): void {
  Table.clear();
  AddressCache.forgetRanges();
}

/** Call it at the start of each recording. */
export function startMemo(hasAddresses: bool): void {
  HostStacks.hasAddresses = hasAddresses;
  outcome.samples = outcome.newBytes = outcome.hasHostFrames = 0;
  AddressCache.forgetLua();
  forgetSamples();
}
