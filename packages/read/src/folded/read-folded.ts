import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { findLateDump, foreignFileError, kindOfFile, LjprofError } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import type { Chunks } from '../bytes/chunks';
import { peek } from '../bytes/peek';
import type { ReadContext } from '../input/context';
import { FoldedReader } from './reader';
import { describeLookalike, firstLines, HEAD_LENGTH, looksLikeFolded } from './syntax';

const OTHER_TEXT =
  'this is text, not a dump, and its lines are not folded stacks such as "main;work 12"; ' +
  'give a recording, a dump or folded text';

/** PowerShell's `>` writes UTF-16. */
async function* asUtf8(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks)
    yield new TextEncoder().encode(decoder.decode(chunk, { stream: true }));
}

export async function readFolded(
  input: Chunks,
  name: string,
  context: ReadContext,
): Promise<Profile> {
  const stored = await peek(input, HEAD_LENGTH);
  const encoding = getBOMEncoding(stored.head) ?? 'utf-8';
  const { head, chunks } =
    encoding === 'utf-8' ? stored : await peek(asUtf8(stored.chunks, encoding), HEAD_LENGTH);
  const lines = firstLines(head);
  const isFolded = looksLikeFolded(lines);
  if (findLateDump(head) > 0 || (!isFolded && kindOfFile(head) !== 'text'))
    throw foreignFileError(head, name);
  const problem = describeLookalike(lines) ?? (isFolded ? undefined : OTHER_TEXT);
  if (problem) throw new LjprofError('not-a-dump', problem, { offset: 0, source: name });
  const reader = new FoldedReader(name, context);
  for await (const chunk of chunks) reader.push(chunk);
  return context.nameFrames(reader.end());
}
