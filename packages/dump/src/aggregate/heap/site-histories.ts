import type { Frame, Metric, Profile, SiteHistory } from '@ljprof/profile';
import type { Judgement } from '../leaks/judge-sites';
import { liveBytesAt, type Point } from './timeline';

/** How many of the top sites by each of these keep their timeline. */
const TOP_SITES = 12;
const RANKINGS: readonly Metric[] = ['survived_space', 'peak_space', 'inuse_space', 'alloc_space'];

/** The rows of the largest values, without sorting them all. */
function topRows(values: Float64Array): number[] {
  const largest = new Float64Array(TOP_SITES);
  for (const value of values) {
    if (value <= largest[0]) continue;
    largest[0] = value;
    largest.sort();
  }
  const [least] = largest;
  const rows: number[] = [];
  for (let row = 0; row < values.length; row++) if (values[row] > least) rows.push(row);
  for (let row = 0; least > 0 && rows.length < TOP_SITES; row++)
    if (values[row] === least) rows.push(row);
  return rows;
}

/** The rows that are worth a closer look, by the name of their site: one line can lie in two functions. */
export function rowsByName(
  frames: readonly Frame[],
  siteOfRow: Int32Array,
  values: Profile['values'],
): { rows: number[]; isTop: boolean }[] {
  const nameOf = (row: number): string => frames[siteOfRow[row]].name;
  const top = new Set(
    RANKINGS.flatMap((metric) => topRows(values[metric] as Float64Array)).map(nameOf),
  );
  const groups = new Map<string, number[]>(Array.from(top, (name) => [name, []]));
  values.inuse_objects?.forEach((blocks, row) => blocks > 0 && groups.set(nameOf(row), []));
  siteOfRow.forEach((_, row) => groups.get(nameOf(row))?.push(row));
  return Array.from(groups, ([name, rows]) => ({ rows, isTop: top.has(name) }));
}

/** With `points`, it has its live bytes at each. */
export function historyOf(
  sites: readonly number[],
  { trend, note }: Judgement,
  points?: readonly Point[],
): SiteHistory {
  const live = points?.map((point) => liveBytesAt(point, sites));
  return { frame: sites[0], trend, ...(note && { note }), ...(live && { live }) };
}
