import { type Frame, groupFunctions, type SiteHistory } from '@ljprof/profile';
import { PERIODS, type SiteTotals, Total } from './kernel';
import type { Point } from './timeline';
import { trendOf } from './trend';

/** How many of the top sites by each measure keep their timeline. */
const TOP_SITES = 12;

/** One history for all the sites of a name, as one line can lie in two functions. */
export function siteHistories(
  frames: readonly Frame[],
  totalOf: SiteTotals,
  measures: readonly ((site: number) => number)[],
  points: readonly Point[],
): SiteHistory[] {
  const functions = groupFunctions(frames);
  const groups: number[][] = functions.frames.map(() => []);
  functions.ofFrame.forEach((group, site) => {
    if (totalOf(site, Total.AllocatedBlocks) > 0) groups[group].push(site);
  });
  const sum = (sites: readonly number[], valueOf: (site: number) => number): number =>
    sites.reduce((total, site) => total + valueOf(site), 0);

  const top = new Set(
    measures.flatMap((measure) =>
      groups
        .map((sites) => ({ sites, value: sum(sites, measure) }))
        .filter(({ value }) => value > 0)
        .sort((a, b) => b.value - a.value)
        .slice(0, TOP_SITES)
        .map(({ sites }) => sites),
    ),
  );

  const time = points.map((point) => point.time);
  return groups.flatMap((sites) => {
    const survivedBlocks = sum(sites, (site) => totalOf(site, Total.SurvivedBlocks));
    if (survivedBlocks === 0 && !top.has(sites)) return [];
    const live = points.map(({ bySite }) => sum(sites, (site) => bySite[site] ?? 0));
    const survivedByPeriod = Array.from({ length: PERIODS }, (_, period) =>
      sum(sites, (site) => totalOf(site, Total.FirstPeriod + period)),
    );
    const siteWithMost = (total: Total): number =>
      sites.reduce((a, b) => (totalOf(b, total) > totalOf(a, total) ? b : a));
    const most = (total: Total): number => totalOf(siteWithMost(total), total);
    const trend = trendOf({
      time,
      live,
      survivedBlocks,
      survivedByPeriod,
      oldestSurvivorAge: most(Total.OldestSurvivorAge),
      longestLifetime: most(Total.LongestLifetime),
      largestSize: most(Total.LargestSize),
      largestSizeTime: totalOf(siteWithMost(Total.LargestSize), Total.LargestSizeTime),
    });
    return { frame: sites[0], trend, ...(top.has(sites) && { live }) };
  });
}
