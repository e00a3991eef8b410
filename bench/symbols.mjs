// The symbolizer beside llvm-symbolizer and addr2line. It needs them, readelf, and gcc for its inputs.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { cppProgram, cProgram } from '../test/symbols/programs.cjs';
import { asLines, codeAddresses } from '../test/symbols/reference.cjs';
import { compare, cost, ljprof, median, ratio, ROOT, startTable, WORK } from './measure.mjs';

const { openBinary } = createRequire(import.meta.url)(ROOT);

const ADDRESSES = 500;
/** These jobs take tenths of a second, so a steady median needs more of them. */
const SHORT_JOB_FACTOR = 3;
const WARM_OPENS = 500;
const WARM_LOOKUPS = 15;

const tool = (name, args, input) =>
  execFileSync(name, args, { cwd: WORK, input, encoding: 'utf8', maxBuffer: 1 << 30 });

function manyFunctions() {
  tool('gcc', ['-g', '-xc', '-', '-o', 'many-functions'], cProgram(4000));
  return join(WORK, 'many-functions');
}

/** One unit is compiled, and the others are its assembly under other names, which is quicker. */
function cppLibraries(unitCounts) {
  const assembly = tool(
    'g++',
    ['-g', '-O2', '-fPIC', '-S', '-xc++', '-', '-o-'],
    cppProgram('unit00', 3),
  );
  const objects = Array.from({ length: Math.max(...unitCounts) }, (_, unit) => {
    const name = `unit${String(unit).padStart(2, '0')}`;
    tool('as', ['-o', `${name}.o`], assembly.replaceAll('unit00', name));
    return `${name}.o`;
  });
  return unitCounts.map((count) => {
    tool('g++', ['-shared', ...objects.slice(0, count), '-o', `units-${count}.so`]);
    return join(WORK, `units-${count}.so`);
  });
}

function dwarfMegabytes(binary) {
  const sections = tool('size', ['-A', binary]).matchAll(/^\.debug_\w+ +(\d+)/gm);
  return Math.round([...sections].reduce((sum, [, size]) => sum + Number(size), 0) / 1e6);
}

/** Each tool must give every address a line, give or take the few that have none. */
function lookupJobs(binary, addresses) {
  const list = join(WORK, 'addresses');
  writeFileSync(list, asLines(addresses));
  const job = (...command) => ({
    command,
    feed: (stdin) => stdin.end(readFileSync(list)),
    check: (output) => assert.ok(output.match(/:[1-9]\d*/g).length >= addresses.length * 0.9),
  });
  const program = `require(${JSON.stringify(ROOT)}).openBinary(process.argv[1]).then((binary) => {
    const addresses = require('fs').readFileSync(0, 'utf8').trim().split('\\n');
    console.log(JSON.stringify(addresses.map((address) => binary.lookup(BigInt(address)))));
  })`;
  return {
    idle: { command: [process.execPath, '-e', ''] },
    library: job(process.execPath, '-e', program, binary),
    command: job(...ljprof('symbolize', binary)),
    llvm: job('llvm-symbolizer', `--obj=${binary}`),
    addr2line: job('addr2line', '-Cfie', binary),
  };
}

/** Each run opens the file anew, so only V8 and the system's cache are warm. */
async function warmTime(binary, runs, addresses = []) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    const opened = await openBinary(binary);
    for (const address of addresses) opened.lookup(BigInt(address));
    times.push(performance.now() - start);
    opened.close();
  }
  return median(times);
}

export default async function run({ runs }) {
  const many = manyFunctions();
  const cases = [
    ['1 address, C with 4,000 functions', many, 1],
    ...cppLibraries([1, 16, 64]).map((binary) => [
      `${ADDRESSES} addresses, C++ with ${dwarfMegabytes(binary)} MB of DWARF`,
      binary,
      ADDRESSES,
    ]),
  ];
  const row = startTable("Symbolizing; ljprof's time and memory are those above an idle Node's", [
    'Work',
    'ljprof, library',
    'ljprof symbolize',
    'llvm-symbolizer',
    'addr2line',
    'Time, library / LLVM',
    'Library, in a warm process',
  ]);
  row(
    'Opening, warm, C with 4,000 functions',
    `${(await warmTime(many, WARM_OPENS)).toFixed(2)} ms`,
    '',
    '',
    '',
    '',
    '',
  );
  for (const [label, binary, count] of cases) {
    const addresses = codeAddresses(binary, count + 1).slice(1, count + 1);
    const { idle, library, command, llvm, addr2line } = await compare(
      lookupJobs(binary, addresses),
      runs * SHORT_JOB_FACTOR,
    );
    const [ours, ourCommand] = [library, command].map(({ seconds, megabytes }) => ({
      seconds: seconds - idle.seconds,
      megabytes: megabytes - idle.megabytes,
    }));
    row(
      label,
      cost(ours),
      cost(ourCommand),
      cost(llvm),
      cost(addr2line),
      ratio(ours.seconds, llvm.seconds),
      `${Math.round(await warmTime(binary, WARM_LOOKUPS, addresses))} ms`,
    );
  }
}
