import { sourceListing } from '@ljprof/formats';
import { hasLuaFile, reachedFrames } from '@ljprof/profile';
import { defineCommand, usageError } from '../call/command';
import {
  FULL_SOURCE_OPTION,
  METRIC_OPTION,
  OUTPUT_OPTION,
  PROFILE_OPTIONS,
  TOP_OPTION,
} from '../call/options';
import { loadProfile } from '../input/load';
import { emitText, outputStyle } from '../output/output';

const DEFAULT_TOP = 5;

export const source = defineCommand({
  name: 'source',
  operands: 'DUMP...',
  summary: 'Show the hottest Lua source, with the figures beside it',
  options: {
    top: { ...TOP_OPTION.top, describe: `How many functions to show; ${DEFAULT_TOP} by default` },
    ...METRIC_OPTION,
    ...OUTPUT_OPTION,
    ...FULL_SOURCE_OPTION,
    ...PROFILE_OPTIONS,
  },
  examples: [
    ['source cpu.bin --source-root .', 'The hottest functions and their traces'],
    ['source mem.bin --source-root . --metric survived_space', 'The lines that leak'],
  ],
  async run(args) {
    // The suspects of a memory profile come first, so every metric is read. A listing is by line already.
    const profile = await loadProfile(args.operands, { ...args, lines: false }, { order: false });
    const hasLua = reachedFrames(profile).some((index) => hasLuaFile(profile.frames[index]));
    if (hasLua && !args['source-root']?.length && !profile.sources?.size) {
      throw usageError('source needs --source-root DIR, the folder of your Lua files');
    }
    const listing = sourceListing(profile, args.top ?? DEFAULT_TOP, outputStyle(args), args.metric);
    return emitText(listing, args);
  },
});
