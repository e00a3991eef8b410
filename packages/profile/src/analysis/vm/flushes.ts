import { hasLuaFile } from '../../model/frame-names';
import { type FlushCause, locationKey, type TraceSource } from '../../model/jit-facts';
import { groupBy } from '../../model/lists';
import type { Profile } from '../../model/profile';
import { type Step, stepsOf } from './sampled-rows';

/** Code that made traces which were flushed. */
export interface TraceMaker {
  /** A function's name; or for code that is loaded from strings, that of one such chunk. */
  readonly name: string;
  readonly traces: number;
  readonly isFromStrings: boolean;
  /** For such code, the function that was most often seen to run it, and the line of the call. */
  readonly runBy?: { readonly name: string; readonly at: string };
}

/** The flushes of all traces during the whole of the recordings. */
export interface Flushes {
  readonly count: number;
  readonly isLowerBound: boolean;
  /** The commonest first. */
  readonly causes: readonly FlushCause[];
  /** How many traces were thrown away. */
  readonly traces: number;
  /** The busiest first. */
  readonly makers: readonly TraceMaker[];
}

const sum = <Item>(items: readonly Item[], valueOf: (item: Item) => number): number =>
  items.reduce((total, item) => total + valueOf(item), 0);

const isString = ({ frame }: Step): boolean => frame.file?.startsWith('[string ') ?? false;

/** From the samples in which the compiler works on a chunk that was loaded from a string. */
function runnerOfStrings(profile: Profile): TraceMaker['runBy'] {
  const { rows, values } = profile;
  const calls = Array.from(values.samples ?? []).flatMap((samples, row) => {
    if (rows.state?.[row] !== 'RECORD') return [];
    const lua = [...stepsOf(profile, row)].filter(({ frame }) => hasLuaFile(frame));
    const caller = lua.length > 0 && isString(lua[0]) && lua.find((step) => !isString(step));
    return caller
      ? { name: caller.frame.name, at: `${caller.frame.file}:${caller.line}`, samples }
      : [];
  });
  const [commonest] = [...groupBy(calls, ({ at }) => at).values()]
    .map((same) => ({ ...same[0], samples: sum(same, ({ samples }) => samples) }))
    .sort((a, b) => b.samples - a.samples);
  return commonest && { name: commonest.name, at: commonest.at };
}

function makerOf(profile: Profile, same: readonly TraceSource[]): TraceMaker {
  const [{ location, isFromStrings }] = same;
  const { file, functionLine } = location;
  const traces = sum(same, (source) => source.traces);
  if (isFromStrings) return { name: file, traces, isFromStrings, runBy: runnerOfStrings(profile) };
  const frame = profile.frames.find(
    (each) => each.file === file && each.functionLine === functionLine,
  );
  return { name: frame?.name ?? `${file}:${functionLine}`, traces, isFromStrings };
}

/** Undefined if no input could see flushes. */
export function flushesOf(profile: Profile): Flushes | undefined {
  const seen = profile.inputs?.flatMap(({ jit }) => jit?.flushes ?? []) ?? [];
  if (seen.length === 0) return undefined;
  const byCause = groupBy(
    seen.flatMap(({ causes }) => causes),
    ({ cause, limit }) => `${cause} ${limit}`,
  );
  const causes = [...byCause.values()]
    .map((same) => ({ ...same[0], flushes: sum(same, ({ flushes }) => flushes) }))
    .sort((a, b) => b.flushes - a.flushes);
  const bySource = groupBy(
    seen.flatMap(({ sources }) => sources),
    ({ location, isFromStrings }) => (isFromStrings ? '' : locationKey({ ...location, line: 0 })),
  );
  return {
    count: sum(causes, ({ flushes }) => flushes),
    isLowerBound: seen.some(({ isLowerBound }) => isLowerBound),
    causes,
    traces: sum(seen, ({ traces }) => traces),
    makers: [...bySource.values()]
      .map((same) => makerOf(profile, same))
      .sort((a, b) => b.traces - a.traces),
  };
}
