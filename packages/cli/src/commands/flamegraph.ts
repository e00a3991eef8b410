import { extname } from 'node:path';
import { titleOf } from '@ljprof/formats/flamegraph/heading';
import type { Profile } from '@ljprof/profile';
import { printable } from '@ljprof/symtab';
import { defineCommand, usageError } from '../command';
import { filtersOf, type LoadArguments, loadProfile } from '../load';
import { note, warn } from '../messages';
import { METRIC_OPTION, PROFILE_OPTIONS } from '../options';
import { emitProfile, isStandardOutput } from '../output';
import { pictureFormat } from '../output-guard';

function formatOf(output: string): 'html' | 'svg' {
  const format = extname(output) === '' ? 'html' : pictureFormat(output);
  if (!format)
    throw usageError(`a flame graph is .html or .svg, not ${printable(extname(output))}`);
  return format;
}

/** A graph is passed on without its command line, so its title tells what was left out. */
function filteredTitle(profile: Profile, args: LoadArguments): string | undefined {
  const filters = filtersOf(args);
  return filters ? `${titleOf(profile, {})} (${filters})` : undefined;
}

export const flamegraph = defineCommand({
  name: 'flamegraph',
  operands: 'DUMP...',
  summary: 'Write a flame graph, as an interactive page or a picture',
  drawsPictures: true,
  options: {
    output: {
      alias: 'o',
      type: 'string',
      default: 'flamegraph.html',
      describe: 'An .html or .svg file, or - for HTML on standard output',
    },
    open: { type: 'boolean', describe: 'Show the file in a browser' },
    title: { type: 'string', describe: "The heading; by default the dump's name" },
    ...METRIC_OPTION,
    ...PROFILE_OPTIONS,
  },
  examples: [
    ['flamegraph cpu.bin --source-root . --open', 'Explore it, with names and source'],
    ['flamegraph cpu.bin -o cpu.svg', 'A picture to pass on'],
  ],
  async run(args) {
    const format = formatOf(args.output);
    const isFile = !isStandardOutput(args);
    if (args.open && !isFile) throw usageError('--open needs a file, and -o - writes none');
    // Every metric is read: the page switches between them, and the picture lists the leaks.
    const profile = await loadProfile(args.operands, args);
    const title = args.title ?? filteredTitle(profile, args);
    await emitProfile(profile, { format, metric: args.metric, title }, args);
    if (isFile) note(`wrote ${args.output}`);
    if (!args.open) return;
    const { openInBrowser } = await import('../opener');
    const failure = await openInBrowser(args.output);
    if (failure)
      warn({ message: `could not open it: ${failure}; set BROWSER, or open it by hand` });
  },
});
