import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Address } from '@ljprof/remote';
import { stemOf } from '../record/file-stem';

/** Tells the servers of one watch apart, though their sockets or their instances may have equal names. */
export class ServerNames {
  private readonly owners = new Map<string, Address>();

  constructor(private readonly addresses: readonly Address[]) {}

  /** What the names of a server's files start with. */
  stemOf(address: Address): string {
    const stem = stemOf(address);
    if (!this.addresses.some((other) => other !== address && stemOf(other) === stem)) return stem;
    return `${stem}-${createHash('sha256').update(address.label).digest('hex').slice(0, 6)}`;
  }

  /** `own` is what the server calls itself, if anything. */
  instanceOf(address: Address, own: string | undefined): string {
    const { label } = address;
    if (own === undefined) {
      const isShared = this.addresses.some(
        (other) => other !== address && basename(other.label) === basename(label),
      );
      return isShared ? label : basename(label);
    }
    if (!this.owners.has(own)) this.owners.set(own, address);
    return this.owners.get(own) === address ? own : `${own} (${label})`;
  }
}
