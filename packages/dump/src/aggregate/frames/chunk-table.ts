import { HashIndex } from '@ljprof/base';
import type { Chunk } from '../../symtab/chunk-name';
import { NameColumn } from '../../symtab/name-column';
import type { Naming } from './naming';
import { SlotCache } from './slot-cache';

/** Numbers chunks by their names' bytes, so that each name becomes a string only once. */
export class ChunkTable {
  readonly chunks: Chunk[] = [];
  private readonly byHash = new HashIndex();
  /** The bytes of a name are kept only where its chunk's `source` does not spell them. */
  private readonly names = new NameColumn();
  private readonly nameOfChunk = new SlotCache();
  private nameCount = 0;

  constructor(private readonly naming: Naming) {}

  numberOf(names: NameColumn, slot: number): number {
    const chunk = this.byHash.intern(names.hash(slot), (known) => {
      const name = this.nameOfChunk.get(known);
      return name < 0
        ? names.spells(slot, this.chunks[known].source as string)
        : this.names.matches(name, names, slot);
    });
    return chunk === this.chunks.length ? this.add(names, slot) : chunk;
  }

  private add(names: NameColumn, slot: number): number {
    const chunk = this.naming.chunk(names.get(slot));
    if (chunk.source === undefined || !names.spells(slot, chunk.source))
      this.names.copy(this.nameOfChunk.set(this.chunks.length, this.nameCount++), names, slot);
    return this.chunks.push(chunk) - 1;
  }
}
