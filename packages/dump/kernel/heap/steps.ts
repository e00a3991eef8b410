// What one event does to the heap. A block belongs to the site that last allocated or resized it.
import { HeapEvent } from '../shared';
import { Amount } from './amount';
import { BEFORE_RECORDING, Collector } from './collector';
import { integerOf, NOTED } from './entry';
import { Growths, LEAST_FOLLOWED_SIZE } from './growth';
import { Homes } from './homes';
import { LiveHeap, NO_BLOCK } from './live-heap';
import { Meaning, Meanings, Role } from './meanings';
import { Note } from './note';
import { Sites } from './sites';
import { Tallies, Tally } from './tallies';
import { totals } from './totals';
import { Turnover } from './turnover';
import { ANALYSES } from './variant';

const INTERNAL_SITE: u32 = 0;

/** A resized block keeps its birth: it is the same object. */
let resizedBirth: f64 = 0;

export class Step {
  /** Whether the last event made a block. */
  static followsAllocation: bool = false;

  /** Takes a block out of the live bytes. */
  @inline static forget(tallyIndex: u32, size: f64): Tally {
    const tally = Tallies.at(tallyIndex);
    const amount = Amount.ofBlock(size);
    if (ANALYSES) tally.savePeak();
    Amount.subtract(tally.live, amount);
    Amount.subtract(totals.live, amount);
    if (ANALYSES) Sites.at(tally.site).liveBytes -= size;
    return tally;
  }

  @inline static countAllocation(event: HeapEvent, meaning: Meaning): void {
    if (meaning.stamp !== Meanings.stamp) Meanings.refresh(event.pattern);
    meaning.count += meaning.one;
    if (ANALYSES) totals.allocatedBytes += meaning.size;
  }

  @inline static allocate(event: HeapEvent, meaning: Meaning, birth: f64): void {
    const home = Homes.of(event);
    if (meaning.key >= NOTED) {
      Step.putAnyBlock(event, meaning, birth);
    } else if (home.key === 0) {
      home.set(meaning.key, event.address, meaning.tallyIndex, birth);
    } else if (home.holdsPlainly(event.address)) {
      // Two blocks cannot share an address, so the first one's free went unrecorded.
      Step.forget(home.tally, home.size);
      home.set(meaning.key, event.address, meaning.tallyIndex, birth);
    } else {
      Step.putAnyBlock(event, meaning, birth);
    }

    if (ANALYSES) meaning.tally.savePeak();
    Amount.add(meaning.tally.live, meaning.amount);
    Amount.add(totals.live, meaning.amount);
    if (totals.liveBytes > totals.peakLiveBytes) {
      totals.peakLiveBytes = totals.liveBytes;
      if (ANALYSES) totals.peakTime = totals.allocatedBytes;
    }
    if (!ANALYSES) return;
    meaning.site.liveBytes += meaning.size;
    Growths.allocated(event.address, meaning);
    Step.followsAllocation = true;
  }

  static putAnyBlock(event: HeapEvent, meaning: Meaning, birth: f64): void {
    if (LiveHeap.put(Homes.surely(event), event.address, meaning.tallyIndex, meaning.size, birth))
      Homes.findAgain(event);
    if (LiveHeap.size !== NO_BLOCK) Step.forget(LiveHeap.tally, LiveHeap.size);
  }

  @inline static sweep(tallyIndex: u32, size: f64, birth: f64): void {
    const tally = Step.forget(tallyIndex, size);
    if (!ANALYSES) return;
    // The VM frees its own buffers at any time, so those are the collector's only in a run of frees.
    if (tally.site === INTERNAL_SITE) {
      if (!Collector.isInRun) return Step.judgeLife(tally, size, birth);
    }
    if (Collector.swept(birth, totals.allocatedBytes)) {
      const site = Sites.evidenceOf(tally.site);
      site.sparedDeaths++;
      Turnover.sparedBlockDied(size, birth);
      site.lateDeaths += <u32>Collector.wasSurvivor(birth);
    } else {
      Amount.add(tally.shortLived, Amount.ofBlock(size));
    }
  }

  /** Of a block that the program itself frees or resizes. */
  @inline static judgeLife(tally: Tally, size: f64, birth: f64): void {
    if (!Collector.hasSpared(birth)) Amount.add(tally.shortLived, Amount.ofBlock(size));
  }

  @inline static freeInternally(event: HeapEvent, meaning: Meaning): void {
    const home = Homes.of(event);
    if (ANALYSES) Collector.freed();
    if (home.holdsPlainly(event.address)) {
      Step.sweep(home.tally, home.size, ANALYSES ? home.birth : 0);
      home.key = 0;
    } else {
      Step.sweepAnyBlock(event, meaning);
    }
  }

  static sweepAnyBlock(event: HeapEvent, meaning: Meaning): void {
    if (!Step.removeAnyBlock(event, meaning)) {
      if (ANALYSES) Turnover.oldBlockFreed(meaning.size);
      return;
    }
    if (ANALYSES && LiveHeap.note !== 0) Step.noteDeadTable(Tallies.at(LiveHeap.tally).site);
    Step.sweep(LiveHeap.tally, LiveHeap.size, LiveHeap.birth);
  }

  static noteDeadTable(siteIndex: u32): void {
    if (siteIndex === INTERNAL_SITE && !Collector.isInRun) return;
    if (changetype<Note>(LiveHeap.note).doublings === 0) return;
    const site = Sites.evidenceOf(siteIndex);
    site.largestDeadTable = max(site.largestDeadTable, LiveHeap.size);
  }

  /** Returns whether the block was live. */
  @inline static removeAnyBlock(event: HeapEvent, meaning: Meaning): bool {
    LiveHeap.remove(Homes.surely(event), event.address);
    if (LiveHeap.size !== NO_BLOCK) return true;
    totals.earlierFrees++;
    totals.earlierFreedBytes += meaning.size;
    return false;
  }

  /** What the program frees or resizes. */
  static release(event: HeapEvent, meaning: Meaning): void {
    const wasLive = Step.removeAnyBlock(event, meaning);
    const site = wasLive ? Step.forget(LiveHeap.tally, LiveHeap.size).site : 0;
    if (!ANALYSES) return;
    if (wasLive) Step.judgeLife(Tallies.at(LiveHeap.tally), LiveHeap.size, LiveHeap.birth);
    if (wasLive && LiveHeap.note !== 0) Step.noteShrinking(event, meaning, site);
    if (meaning.role === Role.OldBlock) {
      resizedBirth = wasLive ? LiveHeap.birth : BEFORE_RECORDING;
      if (Meanings.at(event.next.pattern).size >= LEAST_FOLLOWED_SIZE)
        Growths.holdHistory(LiveHeap.note);
    } else if (Step.followsAllocation) {
      // A table's hash part grows by allocating a larger one and freeing itself, which is a resize too.
      const last = Growths.latest(0);
      if (wasLive && last.site === site && <f64>last.size > LiveHeap.size)
        LiveHeap.entryAt(last.address).birth = <f32>LiveHeap.birth;
      if (!wasLive && <f64>last.size === 2 * meaning.size && meaning.size >= LEAST_FOLLOWED_SIZE)
        LiveHeap.entryAt(last.address).birth = <f32>BEFORE_RECORDING;
      if (<f64>last.size === meaning.size) Step.noteRebuilding(wasLive, site);
      if (<f64>last.size < LEAST_FOLLOWED_SIZE) return;
      Growths.holdHistory(LiveHeap.note);
      Growths.replaced(meaning.size, true, totals.allocatedBytes);
    }
  }

  /** A queue's array is dropped or cut down as its keys move on, and then grows again. */
  static noteShrinking(event: HeapEvent, meaning: Meaning, site: u32): void {
    const isArray = Growths.isArraySize(integerOf(meaning.size));
    const grows =
      meaning.role === Role.OldBlock && Meanings.at(event.next.pattern).size >= meaning.size;
    if (isArray && !grows) Step.noteDeadTable(site);
  }

  /** A table whose keys come and go is rehashed at the same size. For an old table, that is no new block. */
  static noteRebuilding(wasLive: bool, previousSite: u32): void {
    if (wasLive && LiveHeap.birth !== BEFORE_RECORDING) return;
    const last = Growths.latest(0);
    const entry = LiveHeap.entryAt(last.address);
    if (entry.key === 0) return;
    entry.birth = <f32>BEFORE_RECORDING;
    if (wasLive) Sites.evidenceOf(previousSite).rebuiltBytes -= <f64>last.size;
    Sites.evidenceOf(last.site).rebuiltBytes += <f64>last.size;
  }

  static resize(event: HeapEvent, meaning: Meaning): void {
    const old = Meanings.at(event.previous.pattern);
    const hadBlock = old.role === Role.OldBlock;
    const birth = hadBlock ? resizedBirth : totals.allocatedBytes;
    Step.countAllocation(event, meaning);
    Step.allocate(event, meaning, birth);
    if (!ANALYSES) return;
    if (hadBlock && meaning.size >= LEAST_FOLLOWED_SIZE)
      Growths.replaced(old.size, false, totals.allocatedBytes);
    if (!meaning.isInternal) Collector.programAllocated(meaning.size);
  }
}
