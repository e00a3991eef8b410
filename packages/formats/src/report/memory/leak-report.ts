import { formatBytes, formatCount, formatPlural } from '@ljprof/base';
import { INTERNAL_FRAME } from '@ljprof/dump';
import { findLeaks, type Leak, type Profile } from '@ljprof/profile';
import { HOW_TO_RECORD_LEAKS, resample, TOO_SHORT } from '@ljprof/views';
import { sparkline } from '../../text/charts';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { reportHeading } from '../heading';

const SPARKLINE_WIDTH = 16;

const IF_COLLECTED =
  'If it did end with collectgarbage(), there was too little garbage for that to show: pass --collected.';

function howFound({ heap }: Profile, collected: boolean): string {
  if (collected || heap?.leaks.method === 'collection') {
    return 'The recording ends with a full collection, so all that is still live is listed. If that was only one, this includes garbage that has a finalizer, such as tuples.';
  }
  if (!heap) return 'Each recording is judged alone, and their survivors are added up.';
  const end = heap.timeline.time[heap.timeline.time.length - 1];
  const judged = Math.round((100 * (end - heap.leaks.minimumAge)) / end);
  return `Listed are the live blocks that two whole sweeps left alone: those from the first ${judged}% of the recording. Later ones may be garbage, so a leak is larger than it shows here.`;
}

export function leakTable(profile: Profile, sites: readonly Leak[], style: TextStyle): string {
  const { heap, frames } = profile;
  const series = new Map(heap?.sites.map(({ frame, live }) => [frames[frame].name, live]));
  const course = ({ name }: Leak): string => {
    const live = series.get(name);
    if (!heap || !live) return '';
    // The lowest point of each column leaves the garbage out, and the last column is the end.
    return sparkline([
      ...resample(heap.timeline.time, live, SPARKLINE_WIDTH - 1, Math.min),
      ...live.slice(-1),
    ]);
  };
  const trendColumns: Column<Leak>[] = [
    {
      heading: 'trend',
      cell: ({ trend }) => trend,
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

export function* leakReport(
  profile: Profile,
  top: number,
  style: TextStyle,
  collected = false,
): Iterable<string> {
  const { conclusive, sites } = findLeaks(profile, { collected });
  if (!conclusive) {
    yield reportHeading(profile, 'not conclusive', style);
    yield `\n${paragraph(TOO_SHORT, style)}\n${paragraph(HOW_TO_RECORD_LEAKS, style)}`;
    yield `\n${paragraph(IF_COLLECTED, style)}`;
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
  if (profile.heap?.leaks.conclusive) {
    // The VM's own tables grow with a leak, and are not its cause.
    const suspect = sites.find(
      ({ name, trend }) => trend === 'growing' && name !== INTERNAL_FRAME.name,
    );
    yield suspect
      ? `\nLook first at ${style.bold(suspect.name)}: it keeps growing.\n`
      : '\nNo site in the program is seen to keep growing.\n';
  }
  yield `\n${paragraph(howFound(profile, collected), style, style.dim)}`;
}
