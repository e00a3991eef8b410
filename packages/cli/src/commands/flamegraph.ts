import { extname } from 'node:path';
import { printable } from '@ljprof/base';
import { defineCommand, usageError } from '../call/command';
import { FULL_SOURCE_OPTION, METRIC_OPTION, PROFILE_OPTIONS } from '../call/options';
import { loadProfile } from '../input/load';
import { emitProfile } from '../output/output';
import { pictureFormat } from '../output/output-guard';
import {
  checkPictureCall,
  OPEN_OPTION,
  PICTURE_OPTIONS,
  pictureOptions,
  presentFile,
} from '../output/picture';

function formatOf(output: string): 'html' | 'svg' {
  const format = extname(output) === '' ? 'html' : pictureFormat(output);
  if (!format)
    throw usageError(`a flame graph is .html or .svg, not ${printable(extname(output))}`);
  return format;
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
    ...OPEN_OPTION,
    title: { type: 'string', describe: "The heading; by default the dump's name" },
    ...PICTURE_OPTIONS,
    ...METRIC_OPTION,
    ...FULL_SOURCE_OPTION,
    ...PROFILE_OPTIONS,
  },
  examples: [
    ['flamegraph cpu.bin --source-root . --open', 'Explore it, with names and source'],
    ['flamegraph cpu.bin -o cpu.svg', 'A picture to pass on'],
    ['flamegraph cpu.bin --inverted --time --interval 4 -o cpu.svg', 'Where the time goes, in ms'],
  ],
  async run(args) {
    const format = formatOf(args.output);
    checkPictureCall(args);
    // Every metric is read: the page switches between them, and the picture lists the leaks.
    const profile = await loadProfile(args.operands, args, { order: format === 'html' });
    const { metric, title } = args;
    await emitProfile(profile, { format, metric, title, ...pictureOptions(args, profile) }, args);
    await presentFile(args);
  },
});
