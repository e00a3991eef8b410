import { hasLuaFile, luaFrameName } from '../../model/frame-names';
import { compareText } from '../../model/functions';
import { FINALIZER_FRAME, isFrame } from '../../model/known-frames';
import type { Profile } from '../../model/profile';
import { isFromAgent, isProgram, type Step, stepsOf } from './sampled-rows';

/** The collector's time that one line of one request is to blame for. */
export interface CollectorWork {
  /**
   * A step that an `allocation` set off, the steps that followed a `large` one, an `explicit` call of `collectgarbage`,
   * or a `finalizer` that it ran. The samples of `large` ones are divided among them by an estimate. It is
   * `unknown` where `jit.profile` reported a tick too late to tell.
   */
  readonly kind: 'allocation' | 'large' | 'explicit' | 'finalizer' | 'unknown';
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

type Culprit = Omit<CollectorWork, 'samples'>;

function finalizerOf(inside: readonly Step[]): Culprit {
  const { frame } = inside.findLast(isCode) ?? {};
  return {
    kind: 'finalizer',
    name: frame?.name,
    at: frame?.file && `${frame.file}:${frame.functionLine}`,
  };
}

function allocatorOf(steps: readonly Step[], request: string | undefined): Culprit {
  const code = steps.filter(isCode);
  const own = code.some(isProgram)
    ? code.findIndex(isProgram)
    : code.findIndex(({ frame }) => hasLuaFile(frame));
  const step: Step | undefined = code[own];
  const isExplicit = code[0]?.frame.name === 'collectgarbage';
  return {
    kind: isExplicit ? 'explicit' : 'allocation',
    request: request || undefined,
    name: step?.line ? luaFrameName({ ...step.frame, line: step.line }) : step?.frame.name,
    at: step?.line ? `${step.frame.file}:${step.line}` : undefined,
    calls: (step ? code[own - 1] : code[0])?.frame.name,
  };
}

function add(found: Map<string, CollectorWork>, culprit: Culprit, samples: number): void {
  const key = JSON.stringify(culprit);
  if (samples > 0)
    found.set(key, { ...culprit, samples: (found.get(key)?.samples ?? 0) + samples });
}

/** Putting each key into a new hash part takes 2 to 25 times as long, for a byte, as filling any other block. */
const REHASH_SLOWNESS = 6;

function isRehashing(steps: readonly Step[]): boolean {
  const names = steps.map(({ frame }) => frame.name).join(' ');
  // The table of finalizers has no array part.
  return /lj_tab_(set|newkey)\S* lj_tab_resize|lj_cdata_setfin/.test(names);
}

/** Divides the samples of the collector's debt by the bytes of the large blocks that samples caught being filled. */
function* shareDebt(
  debt: number,
  sightings: ReadonlyMap<string, CollectorWork>,
  rehashing: ReadonlySet<string>,
): Iterable<CollectorWork> {
  const makers = [...sightings].map(
    ([key, maker]) => [maker, maker.samples * (rehashing.has(key) ? 1 : REHASH_SLOWNESS)] as const,
  );
  let rest = makers.reduce((sum, [, weight]) => sum + weight, 0);
  if (rest === 0) yield { kind: 'large', samples: debt };
  for (const [maker, weight] of makers) {
    const samples = Math.round((debt * weight) / rest);
    [debt, rest] = [debt - samples, rest - weight];
    yield { ...maker, samples };
  }
}

/** Who makes the collector work, busiest first. Undefined for a profile that has no stacks for the collector's samples. */
export function collectorWork(profile: Profile): CollectorWork[] | undefined {
  if (!isFromAgent(profile)) return undefined;
  const { frames, rows, values } = profile;
  const hasFinalizers = frames.some((frame) => isFrame(frame, FINALIZER_FRAME));
  const [found, sightings] = [new Map<string, CollectorWork>(), new Map<string, CollectorWork>()];
  const rehashing = new Set<string>();
  let debt = 0;
  values.samples?.forEach((samples, row) => {
    const [request, allocation] = [rows.request?.[row], rows.allocation?.[row]];
    const isInCollector = rows.state?.[row] === 'GC';
    if (samples === 0 || !(hasFinalizers || isInCollector || allocation)) return;
    const steps = [...stepsOf(profile, row)];
    const finalizer = steps.findLastIndex(({ frame }) => isFrame(frame, FINALIZER_FRAME));
    if (finalizer >= 0) add(found, finalizerOf(steps.slice(0, finalizer)), samples);
    else if (allocation === 'late') add(found, { kind: 'unknown' }, samples);
    else if (allocation === 'debt') debt += samples;
    else if (isInCollector) add(found, allocatorOf(steps, request), samples);
    else if (allocation === 'large') {
      const maker = { ...allocatorOf(steps, request), kind: 'large' } as const;
      add(sightings, maker, samples);
      if (isRehashing(steps)) rehashing.add(JSON.stringify(maker));
    }
  });
  for (const { samples, ...culprit } of shareDebt(debt, sightings, rehashing))
    add(found, culprit, samples);
  return [...found]
    .sort(([keyOfA, a], [keyOfB, b]) => b.samples - a.samples || compareText(keyOfA, keyOfB))
    .map(([, work]) => work);
}
