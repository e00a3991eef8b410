import { HashIndex, hashOfText } from '@ljprof/base';
import type { Chunk } from '../../symtab/chunk-name';
import { NameColumn } from '../../symtab/name-column';
import type { Naming } from './naming';
import { SlotCache } from './slot-cache';

/**
 * Numbers chunks. Each distinct name becomes a string only once, and names that are called the same,
 * as texts that differ only in their strings are, are one chunk.
 */
export class ChunkTable {
  readonly chunks: Chunk[] = [];
  private readonly byName = new HashIndex();
  private readonly byFile = new HashIndex();
  private readonly chunkOfName = new SlotCache();
  /** The bytes of a name are kept only where its chunk's `source` does not spell them. */
  private readonly kept = new NameColumn();
  private readonly keptOfName = new SlotCache();
  private keptCount = 0;

  constructor(private readonly naming: Naming) {}

  numberOf(names: NameColumn, slot: number): number {
    const count = this.byName.size;
    const name = this.byName.intern(names.hash(slot), (known) => {
      const kept = this.keptOfName.get(known);
      return kept < 0
        ? names.spells(slot, this.chunks[this.chunkOfName.get(known)].source as string)
        : this.kept.matches(kept, names, slot);
    });
    return name === count ? this.add(name, names, slot) : this.chunkOfName.get(name);
  }

  private add(name: number, names: NameColumn, slot: number): number {
    const { chunks } = this;
    const chunk = this.naming.chunk(names.get(slot));
    const { file } = chunk;
    const number = this.byFile.intern(hashOfText(file), (known) => chunks[known].file === file);
    const { source } = (chunks[number] ??= chunk);
    if (source === undefined || !names.spells(slot, source))
      this.kept.copy(this.keptOfName.set(name, this.keptCount++), names, slot);
    return this.chunkOfName.set(name, number);
  }
}
