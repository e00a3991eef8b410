import { foldedLines } from '@ljprof/formats/folded';
import { readStockStacks } from '@ljprof/node/read-stock';
import { buildCallTree } from '@ljprof/profile';
import { runToExit } from '../exit';
import { warn } from '../messages';
import { emitText } from '../output';
import { withProgress } from '../progress';
import { sourceOf } from '../source-operand';
import { parseStockCall, STOCK_WRONG_CALL } from '../stock/arguments';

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
