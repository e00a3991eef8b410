import { formatBytes, formatCount, formatPlural } from '@ljprof/base';
import { findLeaks, isConclusive, type Leak, placedSuspects, type Profile } from '@ljprof/profile';
import {
  doubtTexts,
  howFoundText,
  leakVerdict,
  resample,
  scopeText,
  trendText,
} from '@ljprof/views';
import { sparkline } from '../../text/charts';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { reportHeading, section } from '../heading';
import { suspectList } from './suspect-list';

const SPARKLINE_WIDTH = 16;

const IF_COLLECTED =
  'If it did end with collectgarbage(), there was too little garbage for that to show: pass --collected.';

function more(count: number, what: string, style: TextStyle): string {
  return style.dim(`  and ${formatPlural(count, `more ${what}`)}; see --top\n`);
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
      cell: trendText,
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

function* survivorTable(
  profile: Profile,
  sites: readonly Leak[],
  top: number,
  style: TextStyle,
): Iterable<string> {
  const bytes = sites.reduce((sum, site) => sum + site.bytes, 0);
  const blocks = sites.reduce((sum, site) => sum + site.blocks, 0);
  const title = `${formatBytes(bytes)} in ${formatPlural(blocks, 'block')} outlived the collector`;
  yield section(title, leakTable(profile, sites.slice(0, top), style), style);
  if (sites.length > top) yield more(sites.length - top, 'site', style);
}

export function* leakReport(
  profile: Profile,
  top: number,
  style: TextStyle,
  collected = false,
): Iterable<string> {
  const leaks = findLeaks(profile, { collected });
  const { conclusive, growth = [], sites } = leaks;
  yield reportHeading(profile, leakVerdict(profile, leaks), style);
  for (const { evidence } of growth.slice(0, top)) yield `\n${paragraph(evidence, style)}`;
  const suspects = placedSuspects(profile);
  if (suspects.length > 0) yield `\n${suspectList(profile, suspects.slice(0, top), style)}`;
  if (suspects.length > top) yield `\n${more(suspects.length - top, 'suspect', style)}`;
  for (const text of conclusive ? [] : doubtTexts(profile))
    yield `\n${paragraph(text, style, style.yellow)}`;
  if (profile.leaks?.recordings.some(({ cause, process }) => cause === 'sweeps' && !process))
    yield `\n${paragraph(IF_COLLECTED, style, style.dim)}`;

  if (sites.length > 0) yield* survivorTable(profile, sites, top, style);
  else if (isConclusive(profile)) yield '\nNothing outlived the collector.\n';
  const scope = scopeText(profile, leaks);
  if (scope) yield `\n${paragraph(scope, style)}`;
  if (sites.length > 0) yield `\n${paragraph(howFoundText(profile, collected), style, style.dim)}`;
}
