import type { Chunks } from '../bytes/chunks';
import { ZstdDecoder } from './zstd-decoder';

export async function* unzstd(packed: Chunks): Chunks {
  const decoder = new ZstdDecoder();
  for await (const chunk of packed) yield* decoder.push(chunk);
  decoder.end();
}
