import type { Profile } from '@ljprof/profile';
import { findLeaks, type Leak } from '@ljprof/profile/leaks';
import { formatBytes, formatCount, formatPlural } from '../numbers';
import { resample, sparkline } from '../text/charts';
import { paragraph, type TextStyle } from '../text/style';
import { type Column, table } from '../text/table';
import { reportHeading } from './heading';
import { HOW_TO_RECORD_LEAKS } from './memory-notes';

const SPARKLINE_WIDTH = 16;

export const TOO_SHORT =
  'This recording is too short to tell a leak from garbage: the collector did not finish two sweeps of it, so most live bytes may be garbage that it had not reached.';

function howFound({ heap }: Profile): string {
  if (!heap) return 'Each recording is judged alone, and their survivors are added up.';
  if (heap.leaks.method === 'collection')
    return 'The recording ends with a full collection, so all that is still live is listed.';
  return `Listed are the live blocks that two whole sweeps left alone: those older than ${formatBytes(heap.leaks.minimumAge)} of allocation. Younger ones may be garbage, so a leak is larger than it shows here.`;
}

export function leakTable(profile: Profile, sites: readonly Leak[], style: TextStyle): string {
  const { heap, frames } = profile;
  const series = new Map(heap?.sites.map(({ frame, live }) => [frames[frame].name, live]));
  const course = ({ name }: Leak): string => {
    const live = series.get(name);
    return heap && live
      ? sparkline(resample(heap.timeline.time, live, SPARKLINE_WIDTH, Math.min))
      : '';
  };
  const trendColumns: Column<Leak>[] = [
    {
      heading: 'trend',
      cell: ({ trend }) => (trend === 'unknown' ? '' : trend),
      align: 'left',
      paint: (text, { trend }) => (trend === 'growing' ? style.red(text) : text),
    },
    { heading: 'live bytes', cell: course, align: 'left', paint: style.cyan },
  ];
  return table(
    sites,
    [
      { heading: 'bytes', cell: ({ bytes }) => formatBytes(bytes) },
      { heading: 'blocks', cell: ({ blocks }) => formatCount(blocks) },
      ...(heap ? trendColumns : []),
      { heading: 'site', cell: ({ name }) => name },
    ],
    style,
  );
}

export function* leakReport(profile: Profile, top: number, style: TextStyle): Iterable<string> {
  const { conclusive, sites } = findLeaks(profile);
  if (!conclusive) {
    yield reportHeading(profile, 'not conclusive', style);
    yield `\n${paragraph(TOO_SHORT, style)}\n${paragraph(HOW_TO_RECORD_LEAKS, style)}`;
    return;
  }
  const bytes = sites.reduce((sum, site) => sum + site.bytes, 0);
  const blocks = sites.reduce((sum, site) => sum + site.blocks, 0);
  const amount =
    sites.length === 0 ? 'nothing' : `${formatBytes(bytes)} in ${formatPlural(blocks, 'block')}`;
  yield reportHeading(profile, `${amount} outlived the collector`, style);
  if (sites.length === 0) return;

  yield `\n${leakTable(profile, sites.slice(0, top), style)}`;
  if (sites.length > top)
    yield style.dim(`  and ${formatPlural(sites.length - top, 'more site')}; see --top\n`);
  if (profile.heap) {
    const suspect = sites.find(({ trend }) => trend === 'growing');
    yield suspect
      ? `\nLook first at ${style.bold(suspect.name)}: it keeps growing.\n`
      : '\nNo site is seen to keep growing.\n';
  }
  yield `\n${paragraph(howFound(profile), style, style.dim)}`;
}
