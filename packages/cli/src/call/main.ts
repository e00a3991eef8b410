import type { OutputArguments } from '../output/output';
import { checkOutput } from '../output/output-guard';
import { checkArguments, splitWords } from './arguments';
import { chooseCommand } from './choose-command';
import { WRONG_CALL } from './exit';

declare const LJPROF_VERSION: string;

export async function main(words: readonly string[]): Promise<number | void> {
  const { command, rest } = await chooseCommand(words);
  const split = splitWords(rest, command?.options);
  if (split.argv.version && !split.argv.help) return console.log(LJPROF_VERSION);
  if (split.argv.help || !command) {
    console.log(await (await import('./help')).helpText(command));
    return words.length === 0 ? WRONG_CALL : 0;
  }
  const args = checkArguments(command, split);
  await checkOutput(args as OutputArguments, command.drawsPictures ?? false);
  return command.run(args);
}
