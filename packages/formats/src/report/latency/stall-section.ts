import { formatCount, formatPlural, formatShare } from '@ljprof/base';
import {
  inputsOf,
  isOffCpu,
  longestStalls,
  type PlacedStall,
  type Profile,
  seesStalls,
} from '@ljprof/profile';
import type { TextStyle } from '../../text/style';
import { section } from '../heading';
import { stackLines } from './stack-text';

/** A stall in `report --json`. */
export interface StallRow {
  readonly milliseconds: number;
  /** When it began, in ISO 8601. */
  readonly time: string;
  readonly range: string;
  readonly fiber: string;
  readonly request?: string;
  readonly instance?: string;
  /** Its commonest stack, outermost first, and that stack's share of it from 0 to 1. */
  readonly stack: readonly string[];
  readonly share: number;
  /** False if it was still going on when the recording ended. */
  readonly ended: boolean;
}

const LAST_DATE = 8.64e15;
const dateOf = (time: number): Date => new Date(Math.max(0, Math.min(time, LAST_DATE)));

/** Undefined for a profile in which no stall could have been seen. */
export function stallRows(profile: Profile, top: number): StallRow[] | undefined {
  if (!seesStalls(profile)) return undefined;
  return longestStalls(profile)
    .slice(0, top)
    .map(({ start, end, range, fiber, request, instance, stack, share, hasEnded }) => ({
      milliseconds: Math.round(end - start),
      time: dateOf(start).toISOString(),
      range,
      fiber,
      request,
      instance,
      stack: stack.map(({ name }) => name),
      share: Number(share.toFixed(3)),
      ended: hasEnded,
    }));
}

/** As Tarantool's log writes it, in this machine's time zone. */
function timeOfDay(time: number): string {
  const local = time - 60_000 * dateOf(time).getTimezoneOffset();
  return dateOf(local).toISOString().replace('T', ' ').replace('Z', '');
}

function stallLines(profile: Profile, stall: PlacedStall, style: TextStyle): string {
  const { start, end, hasEnded, range, request, fiber, instance, stack, share } = stall;
  const length = `${formatCount(end - start)} ms${hasEnded ? '' : ' and not over'}`;
  const metric =
    isOffCpu(stall) && profile.values.stall && !profile.values.wall ? ' --metric stall' : '';
  const who = [request, fiber && `fiber ${fiber}`, instance && `on ${instance}`].filter(Boolean);
  const head = [
    style.red(length),
    `from ${timeOfDay(start)}`,
    style.cyan(`--range ${range}${metric}`),
    who.join(', '),
  ];
  const slowed =
    stack.length > 0 &&
    !isOffCpu(stall) &&
    stall.cpuShare < 0.5 &&
    end - start > 100 &&
    `the thread ran for ${formatShare(stall.cpuShare, 1)} of it`;
  const doubt =
    stack.length === 0
      ? 'no sample fell in it'
      : share < 0.75 && `its commonest stack has ${formatShare(share, 1)} of it`;
  const note = [slowed, doubt].filter(Boolean).join('; ');
  return `  ${head.join('  ').trimEnd()}\n${note ? `      ${style.dim(`(${note})`)}\n` : ''}${stackLines(profile, stack, '      ', style)}`;
}

export function stallSection(profile: Profile, top: number, style: TextStyle): string {
  const [all, inputs] = [longestStalls(profile), inputsOf(profile)];
  const awaited = Math.max(0, ...inputs.map(({ awaitedStall = 0 }) => awaitedStall));
  const isWhole = !profile.filters?.some(({ option }) => option === 'range');
  const miss =
    awaited > 0 && isWhole && !all.some(({ start, end }) => end - start >= awaited - 0.5)
      ? `\n${style.yellow(`No stall of ${formatCount(awaited)} ms came. This recording has the last seconds.`)}\n`
      : '';
  if (all.length === 0) return miss;
  const count = isWhole
    ? inputs.reduce(
        (sum, { stallCount = 0, stalls = [] }) => sum + stallCount - stalls.length,
        all.length,
      )
    : all.length;
  const shown = all.slice(0, top);
  const title = `Stalls of the event loop${shown.length < count ? `: the longest ${shown.length} of ${formatPlural(count, 'stall')}` : ''}`;
  return (
    miss + section(title, shown.map((stall) => stallLines(profile, stall, style)).join(''), style)
  );
}
