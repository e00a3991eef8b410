import type { Frame, Metric, Profile } from '../../model/profile';

/** The columns whose ratio is a site's mean block size. The peak has no count of its own. */
const BYTES_AND_BLOCKS: Partial<Record<Metric, readonly [Metric, Metric]>> = {
  alloc_space: ['alloc_space', 'alloc_objects'],
  inuse_space: ['inuse_space', 'inuse_objects'],
  peak_space: ['alloc_space', 'alloc_objects'],
  survived_space: ['survived_space', 'survived_objects'],
  shortlived_space: ['shortlived_space', 'shortlived_objects'],
};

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

/**
 * For each site, the size of the block that a typical one of its bytes lies in. It is 1 where the
 * metric is a count, and where no profile knows the site's blocks, as folded text does not.
 */
export function lumpSizes(profiles: readonly Profile[], metric: Metric): (site: Frame) => number {
  const [bytesMetric, blocksMetric] = BYTES_AND_BLOCKS[metric] ?? [];
  if (bytesMetric === undefined || blocksMetric === undefined) return () => 1;
  const sites = new Map<string, { bytes: number; squares: number }>();
  for (const profile of profiles) {
    const { values, frames, stacks, rows } = profile;
    const bytes = values[bytesMetric];
    const blocks = values[blocksMetric];
    if (bytes === undefined || blocks === undefined) continue;
    values[metric]?.forEach((value, row) => {
      if (value === 0) return;
      const key = keyOf(frames[stacks.frame[rows.stack[row]]]);
      const site = sites.get(key) ?? { bytes: 0, squares: 0 };
      site.bytes += value;
      // The big blocks are taken to be among those that the metric counts, as far as they fit.
      const evenSquares = (value * bytes[row]) / Math.max(blocks[row], 1);
      site.squares += Math.min(value ** 2, evenSquares + unevenSquares(profile, row));
      sites.set(key, site);
    });
  }
  return (frame) => {
    const site = sites.get(keyOf(frame));
    return site === undefined ? 1 : Math.max(1, site.squares / site.bytes);
  };
}
