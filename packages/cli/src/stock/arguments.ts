import { usageError } from '../call/command';

/** The stock commands exit with this for an unknown option. */
export const STOCK_WRONG_CALL = 1;

export interface StockCall {
  readonly file: string;
  readonly flags: ReadonlySet<string>;
}

/**
 * Reads a command line as the stock commands do: flags, and then exactly one file. Anything else
 * prints the help and gives nothing, which like them is not a failure.
 */
export function parseStockCall(
  words: readonly string[],
  known: readonly string[],
  help: string,
): StockCall | undefined {
  const flags = new Set<string>();
  let index = 0;
  for (; /^-./.test(words[index] ?? '') && !flags.has('--help'); index++) {
    if (words[index] !== '--help' && !known.includes(words[index])) {
      throw usageError(`unrecognized option \`${words[index]}'. Try \`--help'.`);
    }
    flags.add(words[index]);
  }
  if (!flags.has('--help') && index === words.length - 1) return { file: words[index], flags };
  process.stdout.write(help);
  return undefined;
}
