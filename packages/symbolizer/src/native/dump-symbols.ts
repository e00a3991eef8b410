import { floorIndex } from '@ljprof/base';
import { withoutVersion } from '../demangle/demangler';

export interface DumpSymbol {
  readonly address: bigint;
  readonly name: string;
}

/** The C symbols of a recorded process: one for each address, of all its binaries. */
export class DumpSymbols {
  /** Ascending. */
  readonly addresses: number[] = [];
  private readonly byName = new Map<string, number[]>();

  constructor(symbols: Iterable<DumpSymbol>) {
    for (const symbol of symbols) {
      const address = Number(symbol.address);
      const name = withoutVersion(symbol.name);
      const known = this.byName.get(name);
      if (known) known.push(address);
      else this.byName.set(name, [address]);
      this.addresses.push(address);
    }
  }

  /** Static functions, and those of different binaries, can share a name. */
  addressesOf(name: string): readonly number[] {
    return this.byName.get(withoutVersion(name)) ?? [];
  }

  /** The address of the symbol that the dump names `address` by. */
  nearest(address: number): number | undefined {
    return this.addresses[floorIndex(this.addresses, address)];
  }
}
