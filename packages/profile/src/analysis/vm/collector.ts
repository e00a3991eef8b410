import { hasLuaFile, luaFrameName } from '../../model/frame-names';
import { compareText } from '../../model/functions';
import { FINALIZER_FRAME, isFrame } from '../../model/known-frames';
import type { Profile } from '../../model/profile';
import { isFromAgent, type Step, stepsOf } from './sampled-rows';

/** The collector's time that one line of one request is to blame for. */
export interface CollectorWork {
  /** A step that an `allocation` set off, an `explicit` call of `collectgarbage`, or a `finalizer` that it ran. */
  readonly kind: 'allocation' | 'explicit' | 'finalizer';
  readonly samples: number;
  /** A finalizer has none, as it runs in whichever request comes by. */
  readonly request?: string;
  /** The program's own innermost Lua function with its line, as `copy (app.lua:19)`, or the finalizer. Missing if the stack has none. */
  readonly name?: string;
  /** The file and line alone. */
  readonly at?: string;
  /** What that line calls, if the collector ran in there: a C function, or Tarantool's own Lua. */
  readonly calls?: string;
}

const isCode = ({ frame }: Step): boolean => hasLuaFile(frame) || frame.kind === 'builtin';
const isProgram = ({ frame }: Step): boolean =>
  hasLuaFile(frame) && !frame.file.startsWith('builtin/');

function blame(profile: Profile, row: number): Omit<CollectorWork, 'samples'> | undefined {
  const steps = [...stepsOf(profile, row)];
  const finalizer = steps.findLastIndex(({ frame }) => isFrame(frame, FINALIZER_FRAME));
  if (finalizer >= 0) {
    const inside = steps.slice(0, finalizer);
    const { frame } = inside.findLast(isCode) ?? {};
    return {
      kind: 'finalizer',
      name: frame?.name,
      at: frame?.file && `${frame.file}:${frame.functionLine}`,
    };
  }
  if (profile.rows.state?.[row] !== 'GC') return undefined;
  const code = steps.filter(isCode);
  const own = code.some(isProgram)
    ? code.findIndex(isProgram)
    : code.findIndex(({ frame }) => hasLuaFile(frame));
  const step: Step | undefined = code[own];
  const isExplicit = code[0]?.frame.name === 'collectgarbage';
  return {
    kind: isExplicit ? 'explicit' : 'allocation',
    request: profile.rows.request?.[row] || undefined,
    name: step?.line ? luaFrameName({ ...step.frame, line: step.line }) : step?.frame.name,
    at: step?.line ? `${step.frame.file}:${step.line}` : undefined,
    calls: (step ? code[own - 1] : code[0])?.frame.name,
  };
}

/** Who makes the collector work, busiest first. Undefined for a profile that has no stacks for the collector's samples. */
export function collectorWork(profile: Profile): CollectorWork[] | undefined {
  if (!isFromAgent(profile)) return undefined;
  const { frames, rows, values } = profile;
  const hasFinalizers = frames.some((frame) => isFrame(frame, FINALIZER_FRAME));
  const found = new Map<string, CollectorWork>();
  values.samples?.forEach((samples, row) => {
    const work =
      samples > 0 && (hasFinalizers || rows.state?.[row] === 'GC') && blame(profile, row);
    const key = JSON.stringify(work);
    if (work) found.set(key, { ...work, samples: (found.get(key)?.samples ?? 0) + samples });
  });
  return [...found]
    .sort(([keyOfA, a], [keyOfB, b]) => b.samples - a.samples || compareText(keyOfA, keyOfB))
    .map(([, work]) => work);
}
