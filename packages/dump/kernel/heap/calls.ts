// memprof has no stacks, but a call follows its arguments: what C or Tarantool's own Lua allocates is
// mostly for the line of the program that allocated last. This notes that line, for parts of the
// recording only, so that the loop over events pays nothing in between.
import { Growths } from './growth';
import { isInProgram } from './host';
import { Sites } from './sites';

/** From `time` on, other code allocated after the program's `site`. Site 0 says that it is not known. */
@unmanaged
export class Call {
  time: f64;
  site: u32;
  padding: u32;
}

const MOST_CALLS: u32 = 1 << 16;
/** A watch ends after this many calls or allocations. */
const CALLS_IN_WATCH: u32 = 256;
const ALLOCATIONS_IN_WATCH: u32 = 1 << 15;
/** The next starts when the recording is this many times as long as when the last one did. */
const SPACING: f64 = 1.1;

const enum Whose {
  NotAsked,
  Program,
  Other,
}

export const CALLS = memory.data(<i32>(MOST_CALLS * offsetof<Call>()), 8);
let count: u32 = 0;
let watchStart: f64 = 0;
let callsLeft: u32 = CALLS_IN_WATCH;
let allocationsLeft: u32 = ALLOCATIONS_IN_WATCH;
/** The program's last site, until other code has allocated. */
let caller: u32 = 0;

function note(time: f64, site: u32): void {
  const call = changetype<Call>(CALLS + count++ * offsetof<Call>());
  call.time = time;
  call.site = site;
}

export function callCount(): u32 {
  return count;
}

export class Calls {
  /** The time from which `watch` must be called after each allocation. */
  static next: f64 = 0;

  static watch(now: f64): void {
    const latest = Growths.latest(0);
    const site = Sites.evidenceOf(latest.site);
    if (site.whose === Whose.NotAsked)
      site.whose = isInProgram(latest.site) ? Whose.Program : Whose.Other;
    if (site.whose === Whose.Program) {
      site.watchedBlocks++;
      caller = latest.site;
    } else if (caller !== 0) {
      note(now - <f64>latest.size, caller);
      caller = 0;
      callsLeft--;
    }
    if (--allocationsLeft > 0 && callsLeft > 0) return;

    const start = max(now, SPACING * watchStart);
    const isFull = count + CALLS_IN_WATCH + 2 > MOST_CALLS;
    if (start > now || isFull) {
      note(now, 0);
      caller = 0;
    }
    Calls.next = isFull ? Infinity : (watchStart = start);
    callsLeft = CALLS_IN_WATCH;
    allocationsLeft = ALLOCATIONS_IN_WATCH;
  }
}
