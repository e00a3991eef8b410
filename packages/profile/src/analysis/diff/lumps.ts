import { metricInfo } from '../../model/metrics';
import type { Frame, Metric, Profile } from '../../model/profile';
import { evidenceNeeded, type Pair, shareEvidence, shareGrowth } from './noise';
import { sampledLumps } from './sampled-lumps';

const SQUARE_KIB = 2 ** 20;

/**
 * What a site's sum of squared sizes has beyond that of equal blocks. It is large where a few big
 * blocks hide among many small ones, as when the VM's string table grows.
 */
function unevenSquares({ rows, values }: Profile, row: number): number {
  const { alloc_space: bytes, alloc_objects: blocks } = values;
  if (!rows.squaredSizes || !bytes || !blocks) return 0;
  return Math.max(0, rows.squaredSizes[row] * SQUARE_KIB - bytes[row] ** 2 / blocks[row]);
}

const keyOf = (frame: Frame): string => `${frame.kind} ${frame.name}`;

interface SiteAmounts {
  readonly bytes: { before: number; after: number };
  readonly blocks: { before: number; after: number };
  squares: number;
}

const noSite = (): SiteAmounts => ({
  bytes: { before: 0, after: 0 },
  blocks: { before: 0, after: 0 },
  squares: 0,
});

const sum = ({ before, after }: Pair): number => before + after;

/** From -1, for a share that vanished, to 1, for one that appeared. */
function relativeGrowth(value: Pair, whole: Pair): number {
  return shareGrowth(value, whole) / (value.before / whole.before + value.after / whole.after);
}

function suspectsOf({ leaks, frames }: Profile): Set<string> {
  return new Set(leaks?.suspects.map(({ frame }) => keyOf(frames[frame])));
}

/**
 * For each site, the size of the block that a typical one of its bytes lies in. It is 1 where the
 * metric is a count, and where no profile knows the site's blocks, as folded text does not. It is never less
 * than what one sample adds.
 */
export function lumpSizes(
  before: Profile,
  after: Profile,
  metric: Metric,
): (site: Frame) => number {
  if (metric === 'samples' && (before.rows.squaredTicks || after.rows.squaredTicks))
    return sampledLumps([before, after], metric);
  if (metric === 'wall' && before.rows.observations && after.rows.observations)
    return sampledLumps([before, after], metric);
  const step = Math.max(...[before, after].map((side) => metricInfo(side, metric).step ?? 1));
  const [bytesMetric, blocksMetric] = metricInfo(after, metric).blockSize ?? [];
  if (bytesMetric === undefined || blocksMetric === undefined) return () => step;
  const sites = new Map<string, SiteAmounts>();
  const whole = noSite();
  for (const side of ['before', 'after'] as const) {
    const profile = { before, after }[side];
    const { values, frames, stacks, rows } = profile;
    const bytes = values[bytesMetric];
    const blocks = values[blocksMetric];
    if (bytes === undefined || blocks === undefined) continue;
    values[metric]?.forEach((value, row) => {
      if (value === 0) return;
      const key = keyOf(frames[stacks.frame[rows.stack[row]]]);
      const site = sites.get(key) ?? noSite();
      const meanSize = bytes[row] / Math.max(blocks[row], 1);
      for (const each of [site, whole]) {
        each.bytes[side] += value;
        each.blocks[side] += value / meanSize;
      }
      // The big blocks are taken to be among those that the metric counts, as far as they fit.
      site.squares += Math.min(value ** 2, value * meanSize + unevenSquares(profile, row));
      sites.set(key, site);
    });
  }

  const needed = evidenceNeeded(sites.size);
  /** If the number of its blocks changed as its bytes did, no few large ones made the change. */
  const isBorneOutByBlocks = ({ bytes, blocks }: SiteAmounts): boolean =>
    shareEvidence(blocks, whole.blocks) > needed &&
    relativeGrowth(blocks, whole.blocks) / relativeGrowth(bytes, whole.bytes) >= 0.5;
  const [earlier, later] = [before, after].map(suspectsOf);
  const knowsLeaks = metric === 'survived_space' && before.leaks && after.leaks;

  return (frame) => {
    const key = keyOf(frame);
    const site = sites.get(key);
    if (site === undefined) return step;
    const lump = site.squares / sum(site.bytes);
    // A table or a string that leaks is one block, but it was seen to grow again and again.
    const isNewLeak = knowsLeaks && later.has(key) && !earlier.has(key);
    const even = isNewLeak ? whole : isBorneOutByBlocks(site) ? site : undefined;
    return Math.max(step, even ? Math.min(lump, sum(even.bytes) / sum(even.blocks)) : lump);
  };
}
