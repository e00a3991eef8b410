// What a CPU report says of when things ran.
import { formatCount, formatShare } from '@ljprof/base';
import {
  type Burst,
  type LongTurn,
  type Profile,
  rowsUnder,
  TimeSlices,
  whyNoOrder,
} from '@ljprof/profile';
import { axisName, positionText } from '@ljprof/views';
import { areaChart } from '../../text/charts';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { section } from '../heading';
import type { CpuSummary } from './cpu-summary';

const WIDEST = 40;
const NARROWEST = 16;
/** Room for the names beside a chart. */
const NAME_WIDTH = 40;
/** With fewer samples to a column, a chart shows only chance. */
const SAMPLES_A_COLUMN = 5;
const MOST_FUNCTIONS = 5;
const LEAST_SHARE = 0.02;

interface Line {
  readonly name: string;
  readonly values: Float64Array;
}

/** The bursting functions, and then the hottest. */
function functionsToChart({ bursts, lua, native, samples }: CpuSummary): string[] {
  const hottest = [...lua.bySelf, ...native.bySelf]
    .filter(({ self }) => self >= LEAST_SHARE * samples)
    .sort((a, b) => b.self - a.self);
  return [...new Set([...bursts.slice(0, 2), ...hottest].map(({ name }) => name))].slice(
    0,
    MOST_FUNCTIONS,
  );
}

export function chartSection(profile: Profile, summary: CpuSummary, style: TextStyle): string {
  const { order } = profile;
  if (!order)
    return profile.rows.state
      ? `\n${paragraph(`No chart over time: ${whyNoOrder(profile)}.`, style, style.dim)}`
      : '';
  const width = Math.min(
    Math.max(NARROWEST, Math.min(WIDEST, style.width - NAME_WIDTH)),
    Math.floor(summary.samples / SAMPLES_A_COLUMN),
  );
  if (width < NARROWEST / 2) return '';
  const slices = new TimeSlices(profile, width, 'samples');
  const states = [...slices.byState()].filter(
    ([state]) => (summary.vmstate[state] ?? 0) >= LEAST_SHARE * summary.samples,
  );
  const lines: Line[] = [
    ...states.map(([name, values]) => ({ name, values })),
    ...functionsToChart(summary).map((name) => ({
      name,
      values: slices.sumOf(rowsUnder(profile, (frame) => frame.name === name)),
    })),
  ];
  // On a clock the height is the busiest slice's, so that idle time shows as such.
  const busiest = slices.fullHeight;
  const chart = ({ values }: Line): string => {
    const shares = Array.from(
      values,
      (value, at) => value / (order.axis === 'clock' ? busiest : slices.total[at] || 1),
    );
    return `▕${
      areaChart(
        shares.map((share) => (share > 0 ? Math.min(1, Math.max(share, 1 / 8)) : 0)),
        1,
        1,
      )[0]
    }▏`;
  };
  const [from, to] = [order.from, order.to].map((position) => positionText(profile, position));
  const columns: Column<Line>[] = [
    {
      heading: from + to.padStart(slices.total.length + 2 - from.length),
      cell: chart,
      align: 'left',
      paint: style.cyan,
    },
    { heading: '', cell: ({ name }) => name },
  ];
  return section(
    `Over the recording, by ${axisName(order, profile)}`,
    table(lines, columns, style),
    style,
  );
}

export function burstSection({ bursts, axis }: CpuSummary, style: TextStyle): string {
  if (bursts.length === 0) return '';
  const columns: Column<Burst>[] = [
    { heading: 'share', cell: ({ share }) => formatShare(share, 1), paint: style.red },
    { heading: 'usually', cell: ({ usualShare }) => formatShare(usualShare, 1), paint: style.dim },
    { heading: 'samples', cell: ({ samples }) => formatCount(samples) },
    {
      heading: `of ${axis}`,
      cell: ({ range }) => `--range ${range}`,
      align: 'left',
      paint: style.cyan,
    },
    { heading: 'function', cell: ({ name }) => name },
  ];
  return section('Bursts', table(bursts, columns, style), style);
}

/** For recordings of version 1, which do not say when the event loop turned. */
export function turnSection({ turns, stalls }: CpuSummary, style: TextStyle): string {
  if (!turns || stalls) return '';
  const columns: Column<LongTurn>[] = [
    { heading: 'at least', cell: ({ duration }) => `${formatCount(duration)} ms` },
    {
      heading: 'of clock time',
      cell: ({ range }) => `--range ${range}`,
      align: 'left',
      paint: style.cyan,
    },
    {
      heading: 'fiber',
      cell: ({ fiber, instance }) => (fiber || '[no fiber]') + (instance ? ` on ${instance}` : ''),
    },
  ];
  return section('Longest that one fiber held the thread', table(turns, columns, style), style);
}
