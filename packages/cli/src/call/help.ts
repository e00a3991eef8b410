import yargs from 'yargs/yargs';
import { loadCommands } from '../commands';
import type { Command } from './command';

const USAGE = `Record a Tarantool or its LuaJIT, and find where the time and the memory went.

ljprof record ADDRESS...
ljprof DUMP...
ljprof COMMAND DUMP... [options]`;

const EPILOGUE = `DUMP is a .ljprof recording, or a sysprof or memprof dump, plain, gzip or zstd: a file, a pipe, or - for standard input.
DUMP... may also be several of them, folders or tar files of them, or folded text.
Run "ljprof COMMAND --help" for a command's options.`;

/** A command's options, or else the list of commands. */
export async function helpText(command?: Command): Promise<string> {
  const page = yargs()
    .scriptName('ljprof')
    .locale('en')
    .alias('help', 'h')
    .wrap(Math.min(100, process.stdout.columns || 100));
  if (!command) {
    for (const { name, summary } of await loadCommands()) page.command(name, summary);
    return page.usage(USAGE).epilogue(EPILOGUE).getHelp();
  }
  const call = ['ljprof', command.name, command.operands, '[options]'].filter(Boolean).join(' ');
  page.usage(`${call}\n\n${command.summary}`);
  for (const [name, option] of Object.entries(command.options)) {
    page.option(name, { group: 'Options:', ...option, coerce: undefined });
  }
  for (const [words, meaning] of command.examples ?? []) page.example(`ljprof ${words}`, meaning);
  return page.getHelp();
}
