import { formatShare, formatValue } from '@ljprof/base';
import {
  chooseMetric,
  type Grouping,
  type GroupTotal,
  type Metric,
  metricInfo,
  type Profile,
  totalOf,
} from '@ljprof/profile';
import type { TextStyle } from '../text/style';
import { type Column, table } from '../text/table';
import { section } from './heading';

/** The totals of `--by`. */
export function groupSection(
  profile: Profile,
  { by, groups, metric }: { by: Grouping; groups: readonly GroupTotal[]; metric?: Metric },
  style: TextStyle,
): string {
  const chosen = chooseMetric(profile, metric);
  const sum = totalOf(profile, chosen);
  const amount = (field: 'self' | 'total', heading: string = field): Column<GroupTotal>[] => [
    { heading, cell: (group) => formatValue(group[field], metricInfo(profile, chosen).unit) },
    { heading: '', cell: (group) => formatShare(group[field], sum), paint: style.dim },
  ];
  const hasTotals = groups.some(({ self, total }) => self !== total);
  const origin: Column<GroupTotal> = {
    heading: 'whose',
    cell: (group) => group.origin ?? '',
    align: 'left',
  };
  const columns = [
    ...(hasTotals ? [...amount('self'), ...amount('total')] : amount('self', chosen)),
    ...(groups.some((group) => group.origin) ? [origin] : []),
    { heading: by, cell: ({ name }: GroupTotal) => name },
  ];
  return section(`By ${by}`, table(groups, columns, style), style);
}
