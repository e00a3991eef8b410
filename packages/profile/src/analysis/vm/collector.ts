import { hasLuaFile, luaFrameName } from '../../model/frame-names';
import { compareText } from '../../model/functions';
import { FINALIZER_FRAME, isFrame } from '../../model/known-frames';
import type { Profile } from '../../model/profile';
import { isFromAgent, isProgram, type Step, stepsOf } from './sampled-rows';

/** A line of Lua that gives the collector work. */
export interface CollectorLine {
  /** A finalizer has none, as it runs in whichever request comes by. */
  readonly request?: string;
  /** The program's own innermost Lua function with its line, as `copy (app.lua:19)`, or the finalizer. Missing if the stack has none. */
  readonly name?: string;
  /** The file and line alone. */
  readonly at?: string;
  /** What that line calls, if the work arose in there: a C function, or Tarantool's own Lua. */
  readonly calls?: string;
}

/** A part of the collector's time, and who is to blame for it. */
export interface CollectorWork extends CollectorLine {
  /**
   * The steps that any `allocation` set off, those that followed the `large` ones, an `explicit` call of
   * `collectgarbage`, or a `finalizer` that it ran. It is `unknown` where `jit.profile` reported a tick too late to tell.
   */
  readonly kind: 'allocation' | 'large' | 'explicit' | 'finalizer' | 'unknown';
  readonly samples: number;
  /**
   * For `allocation` and `large`: the lines that were seen to allocate, the most often first. They have no shares, as a
   * step is for the bytes of earlier lines and requests too, and in regular code falls on the same line each time.
   */
  readonly lines?: readonly AllocatingLine[];
}

export interface AllocatingLine extends CollectorLine {
  /** How many samples caught it allocating. It has none if it was only seen to take steps. */
  readonly caught: number;
}

/** A line is listed from this share of the samples that caught an allocation, or of the steps. */
const LEAST_LINE_SHARE = 0.02;

const isCode = ({ frame }: Step): boolean => hasLuaFile(frame) || frame.kind === 'builtin';

function finalizerOf(inside: readonly Step[]): CollectorLine {
  const { frame } = inside.findLast(isCode) ?? {};
  return {
    name: frame?.name,
    at: frame?.file && `${frame.file}:${frame.functionLine}`,
  };
}

function lineOf(steps: readonly Step[], request: string | undefined): CollectorLine {
  const code = steps.filter(isCode);
  const own = code.some(isProgram)
    ? code.findIndex(isProgram)
    : code.findIndex(({ frame }) => hasLuaFile(frame));
  const step: Step | undefined = code[own];
  return {
    request: request || undefined,
    name: step?.line ? luaFrameName({ ...step.frame, line: step.line }) : step?.frame.name,
    at: step?.line ? `${step.frame.file}:${step.line}` : undefined,
    calls: (step ? code[own - 1] : code[0])?.frame.name,
  };
}

/** Counts samples by a value's JSON. */
class Tally<Value> {
  private readonly counts = new Map<string, [Value, number]>();

  add(value: Value, samples: number): void {
    this.counts.set(JSON.stringify(value), [value, this.countOf(value) + samples]);
  }

  countOf(value: Value): number {
    return this.counts.get(JSON.stringify(value))?.[1] ?? 0;
  }

  /** The most samples first. */
  ranked(): [Value, number][] {
    return [...this.counts]
      .sort(([keyOfA, a], [keyOfB, b]) => b[1] - a[1] || compareText(keyOfA, keyOfB))
      .map(([, counted]) => counted);
  }
}

/** A function whose line is not known may only have begun the trace that took the step. */
const isKnown = ({ request, name, at, calls }: CollectorLine): boolean =>
  (name ? at : (request ?? calls)) !== undefined;

/** The known lines that have this share of a tally, and were seen twice if any was. The first tally orders and counts them. */
function commonLines(share: number, ...tallies: Tally<CollectorLine>[]): AllocatingLine[] {
  const lines = tallies.flatMap((tally) => {
    const ranked = tally.ranked().filter(([line]) => isKnown(line));
    const all = ranked.reduce((sum, [, samples]) => sum + samples, 0);
    const least = Math.max(share * all, all > ranked.length ? 2 : 1);
    return ranked.filter(([, samples]) => samples >= least).map(([line]) => line);
  });
  return Array.from(
    new Map(lines.map((line) => [JSON.stringify(line), line])).values(),
    (line) => ({
      ...line,
      caught: tallies[0].countOf(line),
    }),
  );
}

/** Who makes the collector work, busiest first. Undefined for a profile that has no stacks for the collector's samples. */
export function collectorWork(profile: Profile): CollectorWork[] | undefined {
  if (!isFromAgent(profile)) return undefined;
  const { frames, inputs, rows, values } = profile;
  const hasFinalizers = frames.some((frame) => isFrame(frame, FINALIZER_FRAME));
  const found = new Tally<Omit<CollectorWork, 'samples'>>();
  const [large, caught] = [new Tally<CollectorLine>(), new Tally<CollectorLine>()];
  // `jit.profile` cannot catch a C function allocating, so its steps count as much.
  const stepped = inputs?.some(({ engine }) => engine !== 'sampler')
    ? caught
    : new Tally<CollectorLine>();
  values.samples?.forEach((samples, row) => {
    const [request, allocation] = [rows.request?.[row], rows.allocation?.[row]];
    const isInCollector = rows.state?.[row] === 'GC';
    if (samples === 0 || !(hasFinalizers || isInCollector || allocation)) return;
    const steps = [...stepsOf(profile, row)];
    const finalizer = steps.findLastIndex(({ frame }) => isFrame(frame, FINALIZER_FRAME));
    if (finalizer >= 0)
      found.add({ kind: 'finalizer', ...finalizerOf(steps.slice(0, finalizer)) }, samples);
    else if (allocation === 'late') found.add({ kind: 'unknown' }, samples);
    else if (allocation === 'debt') found.add({ kind: 'large' }, samples);
    else if (allocation)
      (allocation === 'large' ? large : caught).add(lineOf(steps, request), samples);
    else if (isInCollector && steps.find(isCode)?.frame.name === 'collectgarbage')
      found.add({ kind: 'explicit', ...lineOf(steps, request) }, samples);
    else if (isInCollector) {
      found.add({ kind: 'allocation' }, samples);
      stepped.add(lineOf(steps, request), samples);
    }
  });
  const lines: Partial<Record<CollectorWork['kind'], AllocatingLine[]>> = {
    allocation: commonLines(LEAST_LINE_SHARE, caught, stepped),
    // Some blocks fill far faster than others, so a line that is rarely caught may make most of the bytes.
    large: commonLines(0, large),
  };
  return found.ranked().map(([work, samples]) => ({ ...work, samples, lines: lines[work.kind] }));
}
