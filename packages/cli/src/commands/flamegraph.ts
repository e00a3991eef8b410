import { extname } from 'node:path';
import { printable } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import { titleOf } from '@ljprof/views';
import { defineCommand, usageError } from '../call/command';
import { METRIC_OPTION, PROFILE_OPTIONS } from '../call/options';
import { filtersOf, type LoadArguments, loadProfile } from '../input/load';
import { emitProfile, isStandardOutput } from '../output/output';
import { pictureFormat } from '../output/output-guard';
import { note, warn } from '../terminal/messages';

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
    const { openInBrowser } = await import('../output/opener');
    const failure = await openInBrowser(args.output);
    if (failure)
      warn({ message: `could not open it: ${failure}; set BROWSER, or open it by hand` });
  },
});
