import { formatPlural, type Warning } from '@ljprof/base';
import {
  findingsWithProcess,
  type InputInfo,
  isComplete,
  type Profile,
  totalOf,
} from '@ljprof/profile';
import type { Description } from './manifest';

/** Fewer say little about the timer. */
const LEAST_SAMPLES_TO_TIME = 20;
const COARSE_TIMER_RATIO = 1.4;

const EARLY_STOPS: Readonly<Record<string, string>> = {
  size: 'it reached its size limit; see --max-size',
  disk: "the server's disk, or its `ulimit -f`, had no more room",
  backlog: 'the samples were not fetched from the server in time',
  replaced: 'someone else stopped or replaced the profiler',
  link: 'the connection to the server was lost',
  silence: 'the server heard nothing from ljprof for 5 s',
  killed: 'the sampler was killed, as it is if it is suspended while it holds the thread',
  cancelled: "the agent's fiber was cancelled",
  failed: 'the agent failed',
};

/** The timer fires no faster than the kernel ticks, whatever was asked for. */
function trueInterval({ interval, cpuTime }: Description, samples: number): number | undefined {
  if (!interval || !cpuTime || samples < LEAST_SAMPLES_TO_TIME) return interval;
  const measured = cpuTime / samples;
  return measured > COARSE_TIMER_RATIO * interval ? Math.round(10 * measured) / 10 : interval;
}

/** Puts what a recording says of itself on the profile of its data. */
export function describeProfile(profile: Profile, about: Description, name: string): Profile {
  const { engine, instance, serverVersion, startTime, duration, stoppedBy = '' } = about;
  const complete = isComplete(profile);
  const warnings: Warning[] = [...profile.warnings];
  const warn = (code: string, message: string): unknown =>
    warnings.push({ code, message, source: name });

  let interval: number | undefined;
  if (profile.kind === 'cpu') {
    interval =
      complete && engine !== 'sampler'
        ? trueInterval(about, totalOf(profile, 'samples'))
        : about.interval;
    if (interval !== about.interval) {
      const message = `the server gave a sample for each ${interval} ms of CPU, not the ${about.interval} ms asked for; times follow that`;
      warn('coarse-timer', message);
    }
  }
  if (about.fallback)
    warn(
      'in-process',
      `${about.fallback}. So the samples are from jit.profile, which has no native frames or requests, and cannot place all time`,
    );
  if (about.errors)
    warn(
      'agent-errors',
      `the agent caught ${formatPlural(about.errors, 'error')} in its own work; the first was: ${about.firstError}`,
    );
  if (Object.hasOwn(EARLY_STOPS, stoppedBy))
    warn('stopped-early', `the recording ended early: ${EARLY_STOPS[stoppedBy]}`);

  const input: InputInfo = {
    ...profile.inputs?.[0],
    name,
    format: 'recording',
    complete,
    engine,
    instance,
    serverVersion,
    interval,
    duration,
    requests: about.requests,
    memory: about.memory,
  };
  const { rows } = profile;
  return {
    ...profile,
    rows: instance ? { ...rows, instance: Array.from(rows.stack, () => instance) } : rows,
    ...(profile.leaks && { leaks: findingsWithProcess(profile, about) }),
    inputs: [input],
    interval,
    startTime,
    duration,
    warnings,
  };
}
