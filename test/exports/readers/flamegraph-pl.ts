import { writeFileSync } from 'node:fs';
import { runProgram } from './support';

const SCRIPT = '/usr/share/perl5/Devel/NYTProf/flamegraph.pl';
export const FLAMEGRAPH_PL_TOOLS = ['perl', SCRIPT, 'xmllint'];

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"' };

/** The name and total of each box that flamegraph.pl draws, in a picture that must be well-formed. */
export async function drawnBoxes(file) {
  const { stdout, stderr } = await runProgram('perl', [SCRIPT, '--minwidth=0', file]);
  expect(stderr).toBe('');
  writeFileSync(`${file}.svg`, stdout);
  await runProgram('xmllint', ['--noout', '--nonet', `${file}.svg`]);
  return Array.from(
    stdout.matchAll(/<title>(.*?) \(([\d,]+) samples, [\d.]+%\)<\/title>/g),
    (box) => [
      box[1].replace(/&(\w+);/g, (_, name) => ENTITIES[name]),
      Number(box[2].replaceAll(',', '')),
    ],
  );
}
