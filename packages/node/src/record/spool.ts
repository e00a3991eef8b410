import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import type { Chunks } from '@ljprof/read';
import { writeError } from '../input/system-error';

const BLOCK_BYTES = 2 ** 20;
/** Compressed. A recording of the default size limit stays below it, and so takes no disk until it is saved. */
const MOST_MEMORY_BYTES = 128 * 2 ** 20;

/** A compressed block, in memory or in the file. */
type Block = Buffer | { readonly position: number; readonly length: number };

/**
 * Holds a recording's data, compressed, until its size is known. What memory should not hold goes to a file with no
 * name, which no crash leaves behind. If that disk fills, memory takes the rest.
 */
export class Spool {
  size = 0;
  private readonly blocks: Block[] = [];
  private waiting: Uint8Array[] = [];
  private waitingBytes = 0;
  private memoryBytes = 0;
  private fileBytes = 0;

  private constructor(private readonly file: FileHandle) {}

  /** `name` is what a failure to write is said of. */
  static async open(folder: string, name: string): Promise<Spool> {
    const path = join(folder, `.ljprof-${randomUUID()}.tmp`);
    const file = await open(path, 'wx+', 0o600).catch((error) =>
      Promise.reject(writeError(error, name)),
    );
    await rm(path, { force: true });
    return new Spool(file);
  }

  async add(piece: Uint8Array): Promise<void> {
    this.size += piece.length;
    this.waiting.push(piece);
    if ((this.waitingBytes += piece.length) < BLOCK_BYTES) return;
    const block = await promisify(deflateRaw)(Buffer.concat(this.waiting), { level: 1 });
    [this.waiting, this.waitingBytes] = [[], 0];
    this.blocks.push((this.memoryBytes > MOST_MEMORY_BYTES && (await this.store(block))) || block);
    this.memoryBytes += block.length;
  }

  /** Each chunk has memory of its own. */
  async *chunks(): Chunks {
    for (const block of this.blocks)
      yield await promisify(inflateRaw)(Buffer.isBuffer(block) ? block : await this.load(block));
    if (this.waitingBytes > 0) yield new Uint8Array(Buffer.concat(this.waiting));
  }

  close(): Promise<void> {
    return this.file.close();
  }

  private async store(block: Buffer): Promise<Block | undefined> {
    const [position, length] = [this.fileBytes, block.length];
    const written = await this.file.write(block, 0, length, position).catch(() => undefined);
    if (written?.bytesWritten !== length) return undefined;
    this.fileBytes += length;
    return { position, length };
  }

  private async load({ position, length }: Exclude<Block, Buffer>): Promise<Buffer> {
    return (await this.file.read(Buffer.allocUnsafe(length), 0, length, position)).buffer;
  }
}
