// Writes NAME.expected.txt for each binary: runs of addresses, and llvm-symbolizer's frames for them.
import { writeFileSync } from 'node:fs';
import { askLlvm, codeAddresses } from '../../test/symbols/reference.cjs';

for (const binary of process.argv.slice(2)) {
  const addresses = codeAddresses(binary);
  const runs = [];
  askLlvm(binary, addresses).forEach((frames, at) => {
    const text = frames.join(' < ');
    const last = runs.at(-1);
    if (last?.text === text && last.end === addresses[at]) last.end++;
    else runs.push({ start: addresses[at], end: addresses[at] + 1, text });
  });
  const lines = runs.map(({ start, end, text }) => `${start.toString(16)}-${end.toString(16)} ${text}\n`);
  writeFileSync(binary.replace(/\.\w+$/, '.expected.txt'), lines.join(''));
}
