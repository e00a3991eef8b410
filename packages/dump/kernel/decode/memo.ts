// The tally that each sample key counts in.

import { HostStacks } from './host-stacks';
import { BATCH, BATCH_BYTES, outcome, WINDOW } from './layout';
import { Meanings } from './meanings';
import { KEY, SampleKey } from './sample-key';
import { Kind, Table } from './table';

/** More than a sample's key, host bytes and host functions take together. */
const ROOM_FOR_SAMPLE: usize = 256 << 10;

const LAST_HEADER: u8 = 12;

/** Whether an event follows. If not, damage may have ended the sample early, and the decoder judges it. */
function isBorneOut(end: usize, limit: usize): bool {
  return end + 1 < limit && load<u8>(end) <= LAST_HEADER && load<u16>(end) !== 0;
}

/** Passes over the known samples that come next. Puts their tallies in the batch, and counts them. */
export function matchSamples(position: u32, end: u32): u32 {
  const limit = WINDOW + end;
  let at = WINDOW + position;
  let count: u32 = 0;
  outcome.hasLongNumber = 0;
  while (count < <u32>BATCH_BYTES / 4) {
    Table.makeRoom(ROOM_FOR_SAMPLE);
    const next = SampleKey.read(at, limit);
    if (next === 0) break;
    if (!isBorneOut(next, limit)) {
      SampleKey.length = 0;
      break;
    }
    const tally = Table.get(Kind.Sample, KEY, SampleKey.length);
    if (tally === 0) break;
    store<u32>(BATCH + 4 * count++, tally - 1);
    at = next;
  }
  outcome.position = <u32>(at - WINDOW);
  return count;
}

/** Gives a tally to the sample that `matchSamples` stopped at, if it has a key. */
export function rememberSample(tally: u32): void {
  if (SampleKey.length > 0) Table.set(Kind.Sample, KEY, SampleKey.length, tally + 1);
}

/** Call it when a C symbol changes. */
export function forgetSamples(): void {
  Table.clear();
  Meanings.forgetRanges();
}

/** Call it at the start of each recording. */
export function startMemo(hasAddresses: bool): void {
  HostStacks.hasAddresses = hasAddresses;
  Meanings.forgetLua();
  forgetSamples();
}
