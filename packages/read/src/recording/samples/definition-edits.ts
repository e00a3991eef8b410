import { maskFiberName, originalBytes } from '@ljprof/base';
import type { Edit } from '@ljprof/dump';
import type { Chunks } from '../../bytes/chunks';
import { escapeBytes, unescapeBytes, unescapeText } from '../escapes';

const DEFINITION = /^((chunk|fiber) \d+ )([^\n]+)\n/gm;

/**
 * What gives each chunk in the agent's samples the name that `rename` returns, and masks the names of
 * fibers. A last line that is cut short is never read, and goes.
 */
export async function definitionEdits(
  chunks: Chunks,
  rename: (name: Uint8Array) => Uint8Array,
): Promise<Edit[]> {
  const edits: Edit[] = [];
  // One character for each byte, so that places in the text are places in the data.
  const decoder = new TextDecoder('latin1');
  const encoder = new TextEncoder();
  let [origin, text] = [0, ''];
  for await (const chunk of chunks) {
    text += decoder.decode(chunk);
    for (const { 1: head, 2: kind, 3: name, index } of text.matchAll(DEFINITION)) {
      const renamed = escapeBytes(
        kind === 'chunk'
          ? rename(unescapeBytes(name))
          : originalBytes(maskFiberName(unescapeText(name))),
      );
      const start = origin + index + head.length;
      if (renamed !== name)
        edits.push({ start, end: start + name.length, bytes: encoder.encode(renamed) });
    }
    const linesEnd = text.lastIndexOf('\n') + 1;
    origin += linesEnd;
    text = text.slice(linesEnd);
  }
  if (/^(?:chunk|fiber) /.test(text))
    edits.push({ start: origin, end: origin + text.length, bytes: new Uint8Array(0) });
  return edits;
}
