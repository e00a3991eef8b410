import {
  formatAmount,
  formatBytes,
  formatCount,
  formatPlural,
  formatShare,
  formatValue,
} from '@ljprof/base';
import {
  chooseMetric,
  findLeaks,
  type Metric,
  metricInfo,
  metricsOf,
  placedSuspects,
  type Profile,
  type SizeClass,
  totalOf,
} from '@ljprof/profile';
import { doubtTexts, leakVerdict } from '@ljprof/views';
import { bar } from '../../text/charts';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { reportHeading, section } from '../heading';
import { heapChart } from './heap-chart';
import { leakTable } from './leak-report';
import { memoryNotes } from './memory-notes';
import { memprofTotals, type SiteRow, sitesBy } from './memory-summary';
import { suspectList } from './suspect-list';

const TITLES: Readonly<Partial<Record<Metric, string>>> = {
  alloc_space: 'Allocated, by bytes',
  alloc_objects: 'Allocated, by blocks',
  shortlived_space: 'Short-lived churn: freed before it outlived a sweep',
  peak_space: "At the heap's peak",
  inuse_space: 'Live at the end, garbage included, by bytes',
  inuse_objects: 'Live at the end, garbage included, by blocks',
};

const BAR_WIDTH = 20;
/** Blocks past this size are few, and share one line. */
const LARGEST_SIZE_CLASS = 65_536;

function totalsTable(profile: Profile, style: TextStyle): string {
  const rows = (
    [
      ['Allocated', 'alloc_space', 'alloc_objects'],
      ['Short-lived', 'shortlived_space', 'shortlived_objects'],
      ['At the peak', 'peak_space', undefined],
      ['Live at the end', 'inuse_space', 'inuse_objects'],
    ] as const
  ).filter(([, bytes]) => profile.values[bytes]);
  const amount = (metric: Metric | undefined): string =>
    metric && profile.values[metric]
      ? formatAmount(totalOf(profile, metric), metricInfo(profile, metric).unit)
      : '';
  return table(
    rows,
    [
      { heading: '', cell: ([label]) => label, align: 'left' },
      { heading: '', cell: ([, bytes]) => amount(bytes) },
      { heading: '', cell: ([, , blocks]) => amount(blocks), paint: style.dim },
      { heading: '', cell: () => '' },
    ],
    style,
  );
}

function siteSection(profile: Profile, metric: Metric, top: number, style: TextStyle): string {
  const sites = sitesBy(profile, metric, top);
  if (sites.length === 0) return '';
  const total = totalOf(profile, metric);
  const columns: Column<SiteRow>[] = [
    {
      heading: '',
      cell: ({ value }) => formatValue(value, metricInfo(profile, metric).unit).padStart(9),
    },
    { heading: '', cell: ({ value }) => formatShare(value, total), paint: style.dim },
    { heading: '', cell: ({ name }) => name },
  ];
  return section(
    `${TITLES[metric] ?? metricInfo(profile, metric).label} (${metric})`,
    table(sites, columns, style),
    style,
  );
}

function sizeTable(sizes: readonly SizeClass[], style: TextStyle): string {
  const large = sizes.filter(({ maxSize }) => maxSize > LARGEST_SIZE_CLASS);
  const sum = (classes: readonly SizeClass[], field: 'blocks' | 'bytes'): number =>
    classes.reduce((total, each) => total + each[field], 0);
  const rows = sizes.slice(0, sizes.length - large.length);
  if (large.length > 0)
    rows.push({ maxSize: Infinity, blocks: sum(large, 'blocks'), bytes: sum(large, 'bytes') });
  const limit = (size: number): string => (size < 1024 ? `${size} B` : `${size / 1024} KiB`);
  return table(
    rows,
    [
      {
        heading: 'up to',
        cell: ({ maxSize }) => (maxSize === Infinity ? 'larger' : limit(maxSize)),
      },
      { heading: 'blocks', cell: ({ blocks }) => formatCount(blocks) },
      { heading: 'bytes', cell: ({ bytes }) => formatBytes(bytes) },
      {
        heading: 'share of bytes',
        cell: ({ bytes }) => bar(bytes / (sum(sizes, 'bytes') || 1), BAR_WIDTH).trimEnd(),
        paint: style.cyan,
      },
    ],
    style,
  );
}

function survivorSection(profile: Profile, top: number, style: TextStyle): string {
  const leaks = findLeaks(profile);
  const { conclusive, growth = [], sites } = leaks;
  const parts = [
    ...growth.map(({ evidence }) => paragraph(evidence, style)),
    suspectList(profile, placedSuspects(profile).slice(0, top), style),
    ...(conclusive ? [] : doubtTexts(profile)).map((text) => paragraph(text, style)),
    sites.length > 0 &&
      `  Outlived the collector (survived_space)\n${leakTable(profile, sites.slice(0, top), style)}`,
  ];
  return section(
    `Leaks: ${leakVerdict(profile, leaks)}; see \`ljprof leaks\``,
    parts.filter(Boolean).join('\n'),
    style,
  );
}

/** With `only`, the top sites by that metric alone. `groups` is the section of `--by`. */
export function* memoryReport(
  profile: Profile,
  top: number,
  style: TextStyle,
  only?: Metric,
  groups = '',
): Iterable<string> {
  const info = memprofTotals(profile);
  const events = info
    ? `, ${formatPlural(info.allocations + info.reallocations + info.frees, 'event')} recorded`
    : '';
  yield reportHeading(
    profile,
    `memory profile${events}`,
    style,
    only === 'survived_space' ? undefined : only,
  );
  if (profile.rows.stack.length === 0) return;
  yield `\n${totalsTable(profile, style)}${groups}`;

  const { heap } = profile;
  if (only) {
    yield only === 'survived_space' && profile.leaks
      ? survivorSection(profile, top, style)
      : siteSection(profile, chooseMetric(profile, only), top, style);
  } else {
    if (heap && heap.timeline.peak.live > 0)
      yield section(
        'Live bytes over the recording, of all sites',
        heapChart(heap.timeline, style),
        style,
      );
    const metrics = metricsOf(profile);
    const listed = (Object.keys(TITLES) as Metric[]).filter((metric) => metrics.includes(metric));
    for (const metric of listed.length > 0 ? listed : metrics)
      yield siteSection(profile, metric, top, style);
    if (heap) yield section('Block sizes, of all sites', sizeTable(heap.sizes, style), style);
    if (profile.leaks && metrics.includes('survived_objects'))
      yield survivorSection(profile, top, style);
  }
  for (const note of memoryNotes(profile)) yield `\n${paragraph(note, style, style.dim)}`;
}
