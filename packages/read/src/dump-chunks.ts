import { kindOfFile } from '@ljprof/base';
import type { Chunks } from './bytes/chunks';
import type { Peeked } from './bytes/peek';

/** For whoever decodes a dump itself: the input's bytes or, of a `.ljprof` recording, those of its dump. */
export async function dumpChunksOf({ head, chunks }: Peeked, name: string): Promise<Chunks> {
  if (kindOfFile(head) !== 'recording') return chunks;
  return (await (await import('./recording/open-recording')).openRecording(chunks, name)).data;
}
