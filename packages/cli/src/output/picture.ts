// What the commands that draw a picture or a page have in common.
import { checkWidth, type WriterOptions } from '@ljprof/formats';
import { kindName, type Profile } from '@ljprof/profile';
import { type Arguments, type OptionTable, usageError } from '../call/command';
import { note, warn } from '../terminal/messages';
import { isStandardOutput, type OutputArguments } from './output';
import { pictureFormat } from './output-guard';

export const PICTURE_OPTIONS = {
  inverted: {
    type: 'boolean',
    describe: 'Start from where the values arise, with callers beneath',
  },
  time: { type: 'boolean', describe: 'Show CPU time in place of samples; a dump needs --interval' },
  width: {
    type: 'number',
    describe: 'The width of an .svg, in pixels; 1400 by default',
    coerce: checkWidth,
  },
} as const satisfies OptionTable;

export const OPEN_OPTION = {
  open: { type: 'boolean', describe: 'Show the file in a browser' },
} as const satisfies OptionTable;

type PictureArguments = Arguments<typeof PICTURE_OPTIONS> & OutputArguments;
type OpenArguments = Arguments<typeof OPEN_OPTION> & OutputArguments;

/** Refuses a wrong call before any dump is read. */
export function checkPictureCall(args: Partial<PictureArguments & OpenArguments>): void {
  if (args.width !== undefined && pictureFormat(args.output) !== 'svg') {
    throw usageError('--width is for an .svg file, which -o names; a page fits its window');
  }
  if (args.open && isStandardOutput(args)) {
    throw usageError('--open needs a file, and -o - writes none');
  }
}

/** `profiles` are what is drawn: one, or the two sides of a comparison. */
export function pictureOptions(
  { inverted, time, width }: PictureArguments,
  ...profiles: Profile[]
): WriterOptions {
  const untimed = profiles.find(({ values }) => !values.samples);
  if (time && untimed) {
    throw usageError(`--time is for a CPU profile, and this is a ${kindName(untimed.kind)}`);
  }
  if (time && profiles.some(({ interval }) => interval === undefined)) {
    throw usageError('--time needs the milliseconds between samples; give them with --interval');
  }
  return { inverted, time, width };
}

/** Says that the file is written, and opens it if asked to. */
export async function presentFile(args: OpenArguments & { output: string }): Promise<void> {
  if (!isStandardOutput(args)) note(`wrote ${args.output}`);
  if (!args.open) return;
  const failure = await (await import('./opener')).openInBrowser(args.output);
  if (failure) warn({ message: `could not open it: ${failure}; set BROWSER, or open it by hand` });
}
