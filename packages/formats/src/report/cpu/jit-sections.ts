import { formatCount, formatShare } from '@ljprof/base';
import {
  type FlushCause,
  type Flushes,
  flushesOf,
  type Interpreted,
  interpretedFunctions,
  type Profile,
  type TraceMaker,
} from '@ljprof/profile';
import { explanationOf, flushTexts, wordingOf } from '@ljprof/views';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { section } from '../heading';

/** A hot function that runs interpreted. */
export interface BlockerRow {
  readonly name: string;
  /** The file and line that stop the compiler. Null, as is the reason, if the recording could not look. */
  readonly at: string | null;
  readonly reason: string | null;
  /** Those of the interpreter in the function's own code. */
  readonly samples: number;
  readonly cause?: string;
  readonly inferred?: boolean;
  readonly remedy?: string;
  /** If `at` is in Tarantool's own Lua, the program's file and line that most calls of it come from. */
  readonly calledFrom?: string;
}

/** The `jit` of `report --json`. */
export interface JitSummary {
  /** False if the JIT was off for a process. Missing if the recording does not say. */
  readonly on?: boolean;
  /** How often all traces were flushed. Null if the recording could not see that. */
  readonly flushes: number | null;
  readonly flushCauses: readonly FlushCause[];
  readonly traceMakers: readonly TraceMaker[];
  readonly blockers: readonly BlockerRow[];
}

const INDENT = '    ';

function blockerRow({ frame: { name }, samples, blocker }: Interpreted): BlockerRow {
  if (!blocker) return { name, at: null, reason: null, samples };
  const { at, cause, inferred, calledFrom: from } = blocker;
  const { reason, remedy } = wordingOf(blocker);
  const calledFrom = from && `${from.file}:${from.line}`;
  return {
    name,
    at: `${at.file}:${at.line}`,
    reason,
    samples,
    cause,
    inferred,
    remedy,
    calledFrom,
  };
}

function isOn({ inputs = [] }: Profile): boolean | undefined {
  const facts = inputs.flatMap(({ jit }) => jit ?? []);
  return facts.length > 0 ? facts.every((jit) => jit.isOn) : undefined;
}

/** Only a recording has one. */
export function summarizeJit(profile: Profile, top: number): JitSummary | undefined {
  if (!profile.inputs?.some(({ samplesVersion }) => samplesVersion)) return undefined;
  const flushes = flushesOf(profile);
  return {
    on: isOn(profile),
    flushes: flushes?.count ?? null,
    flushCauses: flushes?.causes ?? [],
    traceMakers: flushes?.makers.slice(0, top) ?? [],
    blockers: interpretedFunctions(profile).slice(0, top).map(blockerRow),
  };
}

function indented(text: string, style: TextStyle, indent = '  '): string {
  return paragraph(text, { ...style, width: style.width - indent.length }).replace(
    /^(?=.)/gm,
    indent,
  );
}

function interpretedSection(
  profile: Profile,
  samples: number,
  top: number,
  style: TextStyle,
): string {
  const functions = interpretedFunctions(profile).slice(0, top);
  const isOff = isOn(profile) === false;
  if (functions.length === 0 && !isOff) return '';
  const columns: Column<Interpreted>[] = [
    { heading: '', cell: (row) => formatCount(row.samples) },
    { heading: '', cell: (row) => formatShare(row.samples, samples), paint: style.dim },
    { heading: '', cell: ({ frame }) => frame.name },
  ];
  const lines = table(functions, columns, style).split(/(?<=\n)/);
  const rows = functions.map(({ blocker }, at) =>
    blocker && blocker.cause !== 'process-jit-off'
      ? lines[at] + indented(explanationOf(blocker), style, INDENT)
      : lines[at],
  );
  const note = isOff
    ? 'The JIT is off for the whole process, so nothing gets compiled. `jit.on()` switches it on; first look for why it is off.'
    : functions.some(({ blocker }) => !blocker)
      ? 'This recording does not say why, nor whether traces were flushed. Only the sampler can look at the compiler.'
      : '';
  return section(
    'Not compiled: hot functions, by their samples in the interpreter',
    rows.join('') + (note && indented(note, style)),
    style,
  );
}

function flushSection(flushes: Flushes, style: TextStyle): string {
  const { title, lines } = flushTexts(flushes);
  return section(title, lines.map((line) => indented(line, style)).join(''), style);
}

export function jitSections(
  profile: Profile,
  samples: number,
  top: number,
  style: TextStyle,
): string {
  const flushes = flushesOf(profile);
  return (
    interpretedSection(profile, samples, top, style) +
    (flushes?.count ? flushSection(flushes, style) : '')
  );
}
