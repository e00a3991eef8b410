import { readFileSync } from 'node:fs';
import { openBinary } from '../../packages/node/src/library';
import { testData } from '../support/files';
import { frameText } from './reference.cjs';

export const fixture = (name) => testData('symbols', name);

/** What llvm-symbolizer said of a fixture when it was built: a map from address to frames. */
export function expectedFrames(name) {
  const answers = new Map();
  const runs = readFileSync(fixture(`${name}.expected.txt`), 'utf8').matchAll(/(\w+)-(\w+) (.*)/g);
  for (const [, start, end, frames] of runs) {
    for (let at = parseInt(start, 16); at < parseInt(end, 16); at++) answers.set(at, frames);
  }
  return answers;
}

/** Our frames for each address, written as the reference's are, and the warnings. */
export async function lookUp(path, addresses, options?) {
  const binary = await openBinary(path, options);
  try {
    const textOf = (address) => binary.lookup(address).map(frameText).join(' < ');
    const frames = new Map(Array.from(addresses, (address) => [address, textOf(address)]));
    return { frames, warnings: binary.warnings };
  } finally {
    binary.close();
  }
}

/** The first address of a fixture whose frames start with this text. */
export function addressOf(text, name = 'gcc-dwarf5') {
  return [...expectedFrames(name)].find(([, frames]) => frames.startsWith(text))[0];
}
