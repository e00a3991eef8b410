import { originalBytes } from '@ljprof/base';
import { runToExit } from '../call/exit';
import { sourceOf } from '../input/source-operand';
import { emitText } from '../output/output';
import { warn } from '../terminal/messages';
import { withProgress } from '../terminal/progress';
import { parseStockCall, STOCK_WRONG_CALL } from './arguments';
import { stockMemprofLines } from './memprof-report';
import { readStockHeap } from './read';

const HELP = `luajit-parse-memprof - summarize a memprof dump in the layout of LuaJIT's own parser

SYNOPSIS

luajit-parse-memprof [options] memprof.bin

  --help             Print this text
  --human-readable   Give sizes in KiB, MiB and GiB
  --leak-only        Print only the heap summary

"ljprof leaks" tells leaks from garbage, which the heap summary does not.
`;

/** Scripts get a name's bytes as the stock parser gives them; a terminal gets them escaped. */
function* withLineBreaks(lines: Iterable<string>): Iterable<string | Uint8Array> {
  for (const line of lines) {
    yield process.stdout.isTTY || !line.includes('\\x') ? `${line}\n` : originalBytes(`${line}\n`);
  }
}

runToExit(async () => {
  const call = parseStockCall(process.argv.slice(2), ['--leak-only', '--human-readable'], HELP);
  if (!call) return;
  const { accounts, aliases, warnings } = await withProgress((onProgress) =>
    readStockHeap(sourceOf(call.file), { onProgress }),
  );
  warnings.forEach(warn);
  const options = {
    leakOnly: call.flags.has('--leak-only'),
    humanReadable: call.flags.has('--human-readable'),
  };
  await emitText(withLineBreaks(stockMemprofLines(accounts, aliases, options)), { operands: [] });
}, STOCK_WRONG_CALL);
