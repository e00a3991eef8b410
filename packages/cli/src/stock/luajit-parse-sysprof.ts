import { foldedLines } from '@ljprof/formats';
import { buildCallTree } from '@ljprof/profile';
import { runToExit } from '../call/exit';
import { sourceOf } from '../input/source-operand';
import { emitText } from '../output/output';
import { warn } from '../terminal/messages';
import { withProgress } from '../terminal/progress';
import { parseStockCall, STOCK_WRONG_CALL } from './arguments';
import { readStockStacks } from './read';

const HELP = `luajit-parse-sysprof - print a sysprof dump's stacks in the layout of LuaJIT's own parser

SYNOPSIS

luajit-parse-sysprof [options] sysprof.bin

  --help   Print this text

"ljprof flamegraph" draws them, and "ljprof folded" gives names that stay the same between runs.
`;

runToExit(async () => {
  const call = parseStockCall(process.argv.slice(2), [], HELP);
  if (!call) return;
  const profile = await withProgress((onProgress) =>
    readStockStacks(sourceOf(call.file), { onProgress }),
  );
  profile.warnings.forEach(warn);
  await emitText(
    foldedLines(buildCallTree(profile), (count) => `;\t${count}\n`),
    { operands: [] },
  );
}, STOCK_WRONG_CALL);
