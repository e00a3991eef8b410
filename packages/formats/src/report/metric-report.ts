// The report of a metric that has none of its own, such as one that a pprof file brings.
import { formatAmount, formatShare, formatValue } from '@ljprof/base';
import {
  isComplete,
  kindName,
  type Metric,
  metricInfo,
  metricsOf,
  type Profile,
  topFunctions,
  totalOf,
} from '@ljprof/profile';
import type { TextStyle } from '../text/style';
import { type Column, table } from '../text/table';
import type { FunctionRow } from './cpu';
import { reportHeading, section } from './heading';

export interface MetricSummary {
  readonly kind: string;
  readonly complete: boolean;
  readonly metric: Metric;
  readonly unit: string;
  /** The sum of each of the profile's metrics. */
  readonly totals: Readonly<Record<Metric, number>>;
  readonly bySelf: readonly FunctionRow[];
  readonly byTotal: readonly FunctionRow[];
}

export function summarizeMetric(profile: Profile, top: number, metric: Metric): MetricSummary {
  const rows = topFunctions(profile, metric).map(
    ({ frame: { name, kind, file, line }, self, total }) => ({
      name,
      kind,
      self,
      total,
      file,
      line,
    }),
  );
  return {
    kind: profile.kind,
    complete: isComplete(profile),
    metric,
    unit: metricInfo(profile, metric).unit,
    totals: Object.fromEntries(metricsOf(profile).map((name) => [name, totalOf(profile, name)])),
    bySelf: rows.filter(({ self }) => self > 0).slice(0, top),
    byTotal: rows.toSorted((a, b) => b.total - a.total).slice(0, top),
  };
}

export function* metricReport(
  profile: Profile,
  top: number,
  style: TextStyle,
  metric: Metric,
  groups = '',
): Iterable<string> {
  const { totals, bySelf, byTotal } = summarizeMetric(profile, top, metric);
  const { unit, label, subject } = metricInfo(profile, metric);
  const amountOf = (name: Metric): string =>
    formatAmount(totals[name], metricInfo(profile, name).unit);
  yield reportHeading(
    profile,
    `${kindName(profile.kind)}, ${metric} ${amountOf(metric)}`,
    style,
    metric,
  );
  const others = Object.keys(totals).filter((name) => name !== metric);
  if (others.length > 0)
    yield `${style.dim(`For --metric: ${others.map((name) => `${name} ${amountOf(name)}`).join(', ')}`)}\n`;
  if (totals[metric] === 0) return;
  yield groups;
  const columns: Column<FunctionRow>[] = [
    ...(['self', 'total'] as const).flatMap((field): Column<FunctionRow>[] => [
      { heading: field, cell: (row) => formatValue(row[field], unit) },
      { heading: '', cell: (row) => formatShare(row[field], totals[metric]), paint: style.dim },
    ]),
    { heading: subject, cell: ({ name }) => name },
  ];
  yield section(`${label}, by self`, table(bySelf, columns, style), style);
  yield section(`${label}, by total`, table(byTotal, columns, style), style);
}
