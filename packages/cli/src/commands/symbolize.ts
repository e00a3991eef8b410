import { printable } from '@ljprof/base';
import { type Binary, type BinaryFrame, openBinary } from '@ljprof/node';
import { defineCommand, usageError } from '../call/command';
import { DEBUG_DIR_OPTION, OUTPUT_OPTION } from '../call/options';
import { emitFrom } from '../output/output';
import { warn } from '../terminal/messages';

const ADDRESS = /^(?:0x)?([\da-f]{1,16})$/i;
const LONGEST_WORD = 40;

function parseAddress(word: string): bigint {
  const digits = ADDRESS.exec(word)?.[1];
  if (digits !== undefined) return BigInt(`0x${digits}`);
  const shown = printable(word.slice(0, LONGEST_WORD));
  throw usageError(`"${shown}" is not an address; give hexadecimal, such as 0x13e4`);
}

/** The addresses that have arrived so far, so that a program can ask and wait for the answer. */
async function* addressesFromInput(): AsyncIterable<bigint[]> {
  let unfinished = '';
  for await (const text of process.stdin.setEncoding('utf8')) {
    const words = (unfinished + text).split(/\s+/);
    unfinished = words.pop() as string;
    yield words.filter(Boolean).map(parseAddress);
    if (unfinished.length > LONGEST_WORD) break;
  }
  if (unfinished) yield [parseAddress(unfinished)];
}

function asJson(address: string, found: readonly BinaryFrame[]): string {
  const frames = found.map(({ function: name = null, file = null, line = null }) => ({
    function: name,
    file,
    line,
  }));
  return `${JSON.stringify({ address, frames })}\n`;
}

function asText(address: string, found: readonly BinaryFrame[]): string {
  const frames = found.map(({ function: name = '??', file, line = '?' }) =>
    file === undefined ? name : `${name} at ${file}:${line}`,
  );
  return `${address}: ${frames.join('\n (inlined by) ') || '??'}\n`;
}

/** Looks the addresses up in ascending order, so that each unit is parsed once. */
function answer(binary: Binary, addresses: readonly bigint[], format: typeof asText): string {
  const answers = new Map<bigint, string>();
  for (const address of new Set(BigUint64Array.from(addresses).sort())) {
    answers.set(address, format(`0x${address.toString(16)}`, binary.lookup(address)));
  }
  return addresses.map((address) => answers.get(address)).join('');
}

export const symbolize = defineCommand({
  name: 'symbolize',
  operands: 'BINARY [ADDRESS...]',
  summary: 'Show the function, file and line of addresses in an ELF file',
  options: {
    json: { type: 'boolean', describe: 'Print one JSON object for each address' },
    ...OUTPUT_OPTION,
    ...DEBUG_DIR_OPTION,
  },
  examples: [
    ['symbolize native.so 0x13e4', 'One address, as nm and objdump show it'],
    ['symbolize native.so --json < addresses.txt', 'Many, from standard input'],
  ],
  async run(args) {
    const [path, ...words] = args.operands;
    const batches = words.length > 0 ? [words.map(parseAddress)] : addressesFromInput();
    const binary = await openBinary(path, { debugDirs: args['debug-dir'] });
    let warned = 0;
    try {
      await emitFrom(async function* () {
        for await (const addresses of batches) {
          const text = answer(binary, addresses, args.json ? asJson : asText);
          while (warned < binary.warnings.length) warn(binary.warnings[warned++]);
          yield text;
        }
      }, args);
    } finally {
      binary.close();
    }
  },
});
