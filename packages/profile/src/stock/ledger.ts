import {
  Field,
  type HeapEvents,
  HeapEventType,
  type MemprofSink,
  type Recording,
} from '@ljprof/parser';
import type { Naming } from '../frames/naming';
import { LiveHeap } from '../heap/live-heap';
import { INTERNAL_SITE, SiteResolver } from '../heap/site-resolver';

/** The events of one type at one site. */
export class Activity {
  events = 0;
  allocatedBytes = 0;
  freedBytes = 0;
  /** The sites whose blocks they freed or resized. */
  readonly overrides = new Set<Account>();
}

/** All that the stock memprof report says of one site. */
export class Account {
  readonly allocations = new Activity();
  readonly reallocations = new Activity();
  readonly frees = new Activity();
  liveBytes = 0;
  /** Its blocks that were freed or resized, by any site. */
  lostBlocks = 0;

  constructor(readonly name: string) {}
}

/** Books one recording's events to accounts, which are found by name and may outlast it. */
export class Ledger implements MemprofSink {
  private readonly sites: SiteResolver;
  private readonly heap = new LiveHeap(false);
  private readonly accountOfSite: Account[] = [];

  constructor(
    { symtab }: Recording,
    naming: Naming,
    private readonly accounts: Map<string, Account>,
  ) {
    this.sites = new SiteResolver(symtab, { naming });
  }

  luaChanged(slot: number): void {
    this.sites.lua.forget(slot);
  }

  nativeChanged(slot: number): void {
    this.sites.natives.forget(slot);
  }

  end(): void {
    // The accounts are up to date after every event.
  }

  events({ count, fields, oldSize, newSize }: HeapEvents): void {
    for (let event = 0, at = 0; event < count; event++, at += Field.Count) {
      const type = fields[at + Field.Header] & 3;
      const site = this.sites.siteOf(fields, at);
      const account = (this.accountOfSite[site] ??= this.openAccount(site));
      const activity =
        type === HeapEventType.Alloc
          ? account.allocations
          : type === HeapEventType.Free
            ? account.frees
            : account.reallocations;
      const low = fields[at + Field.NewLow];
      const high = fields[at + Field.NewHigh];
      const hasFailed = type !== HeapEventType.Free && low === 0 && high === 0;
      activity.events++;

      if (type & HeapEventType.Free) {
        activity.freedBytes += oldSize[event];
        const owner = hasFailed
          ? undefined
          : this.release(fields[at + Field.OldLow], fields[at + Field.OldHigh]);
        if (owner) activity.overrides.add(owner);
      }
      if (type & HeapEventType.Alloc) {
        activity.allocatedBytes += newSize[event];
        if (hasFailed) continue;
        this.release(low, high);
        this.heap.add(low, high, site, newSize[event], 0);
        account.liveBytes += newSize[event];
      }
    }
  }

  private release(low: number, high: number): Account | undefined {
    if (!this.heap.remove(low, high)) return undefined;
    const owner = this.accountOfSite[this.heap.removedSite];
    owner.liveBytes -= this.heap.removedSize;
    owner.lostBlocks++;
    return owner;
  }

  private openAccount(site: number): Account {
    const name = site === INTERNAL_SITE ? 'INTERNAL' : this.sites.table.frames[site].name;
    let account = this.accounts.get(name);
    if (!account) this.accounts.set(name, (account = new Account(name)));
    return account;
  }
}
