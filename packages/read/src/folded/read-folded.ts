import { findLateDump, foreignFileError, LjprofError } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import type { Chunks } from '../bytes/chunks';
import { peek } from '../bytes/peek';
import type { ReadContext } from '../input/context';
import { FoldedReader } from './reader';
import { describeLookalike, HEAD_LENGTH, looksLikeFolded } from './syntax';

export async function readFolded(
  input: Chunks,
  name: string,
  context: ReadContext,
): Promise<Profile> {
  const { head, chunks } = await peek(input, HEAD_LENGTH);
  const lookalike = describeLookalike(head);
  if (lookalike) throw new LjprofError('not-a-dump', lookalike, { offset: 0, source: name });
  if (head.length === 0 || findLateDump(head) > 0 || !looksLikeFolded(head))
    throw foreignFileError(head, name);
  const reader = new FoldedReader(name, context);
  for await (const chunk of chunks) reader.push(chunk);
  return context.nameFrames(reader.end());
}
