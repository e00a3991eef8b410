import { NOT_FOUND } from '@ljprof/base';
import { type NativeSymbol, NativeSymbols, STANDARD_NAMING } from '@ljprof/dump';
import type { Frame } from '@ljprof/profile';
import { unescapeBytes, unescapeText } from '../escapes';

const ADDRESS = /^[\da-f]{1,16}$/;
const SYMBOL = /^(\S+) (\S+) (.+)$/;

function halvesOf(hex: string): [low: number, high: number] {
  const address = BigInt(`0x${hex}`);
  return [Number(BigInt.asIntN(32, address)), Number(BigInt.asIntN(32, address >> 32n))];
}

/** Resolves the sampler's addresses against the symtab, which gets each function before its first address. */
export class NativeFrames {
  private readonly symbols = new NativeSymbols();
  private readonly moduleOfSlot = new Map<number, string>();

  /** With `exactAddresses` there is a frame for each address, which a binary's line tables need. */
  constructor(private readonly exactAddresses: boolean) {}

  /** Takes `ADDRESS MODULE NAME`. False if that makes no sense. */
  define(text: string): boolean {
    const [, hex = '', module, escaped] = SYMBOL.exec(text) ?? [];
    if (!ADDRESS.test(hex)) return false;
    const name = unescapeBytes(escaped);
    const halves = halvesOf(hex);
    this.symbols.define(...halves, new DataView(name.buffer), name.byteOffset, name.length);
    this.moduleOfSlot.set(this.symbols.find(...halves), unescapeText(module));
    return true;
  }

  frameAt(hex: string): Frame | undefined {
    const slot = ADDRESS.test(hex) ? this.symbols.floor(...halvesOf(hex)) : NOT_FOUND;
    if (slot === NOT_FOUND) return undefined;
    const symbol = this.symbols.symbolOf(slot);
    return {
      ...STANDARD_NAMING.native(symbol, symbol.address),
      module: this.moduleOfSlot.get(slot),
      ...(this.exactAddresses && { address: BigInt(`0x${hex}`), isReturnAddress: false }),
    };
  }

  inAddressOrder(): Iterable<NativeSymbol> {
    return this.symbols.inAddressOrder();
  }
}
