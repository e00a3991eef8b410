import { NOT_FOUND } from '@ljprof/base';
import {
  type HeapEvents,
  HeapEventType,
  INTERNAL_SITE,
  type MemprofSink,
  type Naming,
  newHeapKernel,
  type Recording,
  SiteResolver,
} from '@ljprof/dump';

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
  private readonly heap = newHeapKernel();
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

  events(events: HeapEvents): void {
    for (let first = 0; first < events.count; first = events.lastOf(first) + 1) {
      const last = events.lastOf(first);
      const site = this.sites.resolve(
        events.source(first),
        events.siteLow(first),
        events.siteHigh(first),
        events.line(first),
      );
      const account = (this.accountOfSite[site] ??= this.openAccount(site));
      const type = events.type(first);
      const activity =
        type === HeapEventType.Alloc
          ? account.allocations
          : type === HeapEventType.Free
            ? account.frees
            : account.reallocations;
      const low = events.addressLow(last);
      const high = events.addressHigh(last);
      const hasFailed = type !== HeapEventType.Free && low === 0 && high === 0;
      activity.events++;

      if (type & HeapEventType.Free) {
        activity.freedBytes += events.size(first);
        const owner = hasFailed
          ? NOT_FOUND
          : this.heap.removeBlock(events.addressLow(first), events.addressHigh(first));
        if (owner !== NOT_FOUND) activity.overrides.add(this.chargeRemoved(owner));
      }
      if (type & HeapEventType.Alloc) {
        const size = events.size(last);
        activity.allocatedBytes += size;
        if (hasFailed) continue;
        const replaced = this.heap.putBlock(low, high, site, size);
        if (replaced !== NOT_FOUND) this.chargeRemoved(replaced);
        account.liveBytes += size;
      }
    }
  }

  /** Returns the account of the block that just left the heap. */
  private chargeRemoved(site: number): Account {
    const owner = this.accountOfSite[site];
    owner.liveBytes -= this.heap.removedSize();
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
