import { ALLOCATES, BATCH_SIZE, FREES, HeapEvent, Pattern, Source } from '../shared';
import { BATCH, LEADS, LONGEST_MASK, MASKS, outcome, PATTERNS, WINDOW } from './layout';
import { LONGEST_LEAD, LONGEST_SIZE, Patterns } from './patterns';
import { Uleb } from './uleb';

const FIRST_PAGE_END: u64 = 4096;
const ADDRESS_BITS: u64 = 48;
const LONGEST_ADDRESS: usize = 7;
/** A reallocation needs room for two. */
const BATCH_END = BATCH + (BATCH_SIZE - 1) * offsetof<HeapEvent>();

let lastSource: u32 = 0;
/** Where the events that were read last end: in the window, and in the batch. */
let nextStart: usize = 0;
let nextEvent = changetype<HeapEvent>(0);

/** Call it at the start of each recording. */
export function startHeapEvents(version: u32): void {
  lastSource = version === 1 ? Source.C : Source.Trace;
  for (let header: u32 = 0; header >> 2 <= <u32>Source.Trace; header++) {
    const source = <Source>(header >> 2);
    // In version 2 a trace has the address of its machine code too.
    const hasTwo = source === Source.Lua || (source === Source.Trace && version === 2);
    store<bool>(2 * header, source > Source.Internal, LEADS);
    store<bool>(2 * header, hasTwo, LEADS + 1);
  }
  memory.fill(MASKS - LONGEST_MASK, 0xff, LONGEST_MASK);
  Patterns.forget();
}

/** Reads events up to one that is not whole, or whose pattern is not found at once. It has no other branch. */
function readKnownEvents(limit: usize): void {
  let start = nextStart;
  let event = nextEvent;
  for (; changetype<usize>(event) < BATCH_END; event = event.next) {
    // All the numbers' ends are found at once, so that reading one need not wait for the one before.
    let ends = Uleb.endsIn32(start);
    const header = <usize>load<u8>(start);
    ends &= ends - load<u8>(2 * header, LEADS);
    ends &= ends - load<u8>(2 * header, LEADS + 1);
    const leadLength = <usize>ctz(ends) + 1;
    ends &= ends - 1;
    const sizeAt = start + <usize>ctz(ends) + 1;
    const end = start + <usize>ctz(ends & (ends - 1)) + 1;
    if (end > limit) break;

    const low = Patterns.lowKey(start, leadLength);
    const high = Patterns.highKey(start, leadLength, sizeAt, end);
    const cell = Patterns.firstCell(low, high);
    if (cell.difference(low, high) !== 0) break;

    const addressAt = start + leadLength;
    if (sizeAt - addressAt > LONGEST_ADDRESS) break;
    const address = Uleb.valueOfLength(addressAt, sizeAt - addressAt);
    if ((address - 1) >> (ADDRESS_BITS - 1) !== 0) break;
    event.address = address;
    event.pattern = cell.number;
    event.start = <u32>(start - WINDOW);
    start = end;
  }
  nextStart = start;
  nextEvent = event;
}

/**
 * Whether no process has such a block. A large one must be below 4 GiB, and at an address that an
 * allocator gives: damage that shifts an event's fields makes a size of what was an address.
 */
function isImpossible(addressAt: usize): bool {
  const address = Uleb.value(addressAt);
  const sizeAt = addressAt + Uleb.length(addressAt);
  if (address >> ADDRESS_BITS !== 0) return true;
  if (Uleb.isShort(sizeAt)) return false;
  return (address & 7) !== 0 || address - 1 < FIRST_PAGE_END - 1 || Uleb.value(sizeAt) >> 32 !== 0;
}

function definePattern(start: usize, sizeAt: usize, action: u32, isVoid: bool): void {
  const pattern = Pattern.at(PATTERNS, outcome.nextPattern++);
  pattern.header = load<u8>(start);
  const source = <Source>(pattern.header >> 2);
  pattern.site = source === Source.Internal ? 0 : Uleb.value(start + 1);
  pattern.line = source === Source.Lua ? Uleb.line(start + 1 + Uleb.length(start + 1)) : 0;
  pattern.size = Uleb.size(sizeAt);
  pattern.action = action;
  pattern.isVoid = isVoid;
}

function addEvent(leadLength: usize, addressAt: usize, action: u32, hasFailed: bool): void {
  const start = nextStart;
  const sizeAt = addressAt + Uleb.length(addressAt);
  const end = sizeAt + Uleb.length(sizeAt);
  const event = nextEvent;
  assert(changetype<usize>(event) <= BATCH_END);
  event.address = Uleb.value(addressAt);
  event.start = <u32>(start - WINDOW);
  event.pattern = outcome.nextPattern;
  const isVoid = hasFailed || event.address === 0;
  const otherAction = ((<u32>load<u8>(start)) & 3) ^ action;
  if (leadLength <= LONGEST_LEAD && end - sizeAt <= LONGEST_SIZE && !(isVoid && otherAction)) {
    const low = Patterns.lowKey(start, leadLength);
    const high = Patterns.highKey(start, leadLength, sizeAt, end);
    // The variant is 0 for the events that `readKnownEvents` can take.
    event.pattern = Patterns.numberOf(low, high, isVoid ? 3 : otherAction);
  }
  if (event.pattern === outcome.nextPattern) definePattern(start, sizeAt, action, isVoid);
  nextEvent = event.next;
}

function skipNumbers(start: usize, count: u32): usize {
  let at = start;
  for (let index: u32 = 0; index < count; index++) at += Uleb.length(at);
  return at;
}

/** Returns whether it took the next event. If not, the outcome says why. */
function readAnyEvent(limit: usize, isStrict: bool): bool {
  const header = <u32>load<u8>(nextStart);
  outcome.position = <u32>(nextStart - WINDOW);
  if (nextStart >= limit || changetype<usize>(nextEvent) >= BATCH_END) return false;
  if ((header & 3) === 0 || (header >> 2) - 1 >= lastSource) return false;

  const leadNumbers = <u32>load<u8>(2 * header, LEADS) + <u32>load<u8>(2 * header, LEADS + 1);
  const oldAt = skipNumbers(nextStart + 1, leadNumbers);
  const newAt = skipNumbers(oldAt, header & FREES ? 2 : 0);
  const end = skipNumbers(newAt, header & ALLOCATES ? 2 : 0);
  if (outcome.hasLongNumber) return false;
  outcome.position = <u32>(end - WINDOW);
  if (end > limit) return false;
  if (isStrict && (isImpossible(oldAt) || (newAt < end && newAt > oldAt && isImpossible(newAt)))) {
    outcome.isImpossible = 1;
    return false;
  }
  // An allocation that failed returned 0, and left the old block as it was.
  const hasFailed = (header & ALLOCATES) !== 0 && Uleb.value(newAt) === 0;
  if (header & FREES) addEvent(oldAt - nextStart, oldAt, FREES, hasFailed);
  if (header & ALLOCATES) addEvent(oldAt - nextStart, newAt, ALLOCATES, hasFailed);
  nextStart = end;
  return true;
}

/** Fills the batch with the allocation events that come next, and returns how many are whole.
 * With `isStrict`, it stops at one with an address or a size that no process has. */
export function readHeapEvents(position: u32, end: u32, isStrict: bool): u32 {
  outcome.hasLongNumber = outcome.isImpossible = 0;
  if (!Patterns.hasRoomForBatch) Patterns.forget();
  nextStart = WINDOW + position;
  nextEvent = changetype<HeapEvent>(BATCH);
  do readKnownEvents(WINDOW + end);
  while (readAnyEvent(WINDOW + end, isStrict));
  outcome.eventStart = <u32>(nextStart - WINDOW);
  return <u32>((changetype<usize>(nextEvent) - BATCH) / offsetof<HeapEvent>());
}
