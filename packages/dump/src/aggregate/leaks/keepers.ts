// memprof has no stacks, so a block that C or Tarantool's own Lua makes does not say for whom. But
// the table that keeps such blocks grows at the guilty line, right after one of them is born.
import { type Frame, isInProgram } from '@ljprof/profile';
import { fillingOf, objectsDuring } from './entry-counts';
import { type GrownBlock, type Growth, isLongInGrowing, vmPartOf } from './grown-blocks';
import type { JudgedSite } from './judged-site';
import type { Sweeps } from './sweeps';
import { MATCH } from './turnover';

interface Heap {
  readonly places: readonly JudgedSite[];
  readonly frames: readonly Frame[];
  readonly sweeps: Sweeps;
}

export interface Keeper {
  readonly table: GrownBlock;
  /** Where it grew. */
  readonly site: number;
}

/** A table may keep the blocks of that site. */
type Claim = readonly [kept: number, keeper: Keeper];

/** An object may have this many blocks of each of its sizes, as a table in a table has. */
const MOST_ALIKE_PARTS = 2;

export function areInOneFunction(a: Frame, b: Frame): boolean {
  return a.file !== undefined && a.file === b.file && a.functionLine === b.functionLine;
}

/** The site of the block that was put in a table as it grew, if that is plain. */
function siteOfKept(
  { site, witnesses }: Growth,
  { wasRebuilt }: GrownBlock,
  frames: readonly Frame[],
): number | undefined {
  const last = frames[witnesses[0].site];
  // A function may make garbage after the block that it returns, but what lies before that function's work is another's.
  const isSameWork = (frame: Frame): boolean => frame === last || areInOneFunction(frame, last);
  const end = witnesses.findIndex((witness) => witness.isLive || !isSameWork(frames[witness.site]));
  if (end < 0 || !isSameWork(frames[witnesses[end].site])) return undefined;
  // A trace is named by its start, and may have run on into the function of the table. The key
  // that a hash part grows for is often its function's argument.
  const mayBeForTable = !isInProgram(last) || ((last.kind === 'trace' || wasRebuilt) && end === 0);
  return mayBeForTable || areInOneFunction(last, frames[site]) ? witnesses[end].site : undefined;
}

/** The sites of the latest blocks that were born before a library's table grew, and are still kept. */
export function sitesPutIn({ growths }: GrownBlock, { nearHorizon }: Sweeps): number[] {
  return growths
    .filter(({ time }) => time <= nearHorizon)
    .flatMap(
      ({ site: own, witnesses }) =>
        witnesses.find(({ site, isLive }) => isLive && site !== own)?.site ?? [],
    );
}

/** Whether a table gained too many entries, or too few, for the blocks of a site to be those. */
function isMisfit(
  [kept, { table, site }]: Claim,
  claimed: readonly number[],
  { places, frames, sweeps }: Heap,
): boolean {
  const filling = fillingOf(table, sweeps.nearHorizon, sweeps);
  if (!filling) return false;
  // The same code has several sites as it is compiled, and several lines may fill one table.
  const isRelated = (own: number): boolean =>
    [site, ...claimed].some((to) => own === to || areInOneFunction(frames[own], frames[to]));
  let [most, fewestOwn] = [0, 0];
  for (const { sites, census } of places) {
    if (!census || !sites.some(isRelated)) continue;
    const objects = objectsDuring(filling, census);
    most += objects.most;
    if (sites.includes(kept)) fewestOwn = objects.fewest;
  }
  // Other code may gather many blocks into one entry, but a trace would have made their container too.
  const isWhole = frames[kept].kind === 'trace' && !areInOneFunction(frames[kept], frames[site]);
  return (
    MATCH * most < filling.entries ||
    (isWhole && fewestOwn > MATCH * MOST_ALIKE_PARTS * filling.entries)
  );
}

/** The sites that made a block which is still kept, right before a table of the program grew. */
function claimsOf(table: GrownBlock, heap: Heap): Claim[] {
  const { frames, sweeps } = heap;
  if (vmPartOf(table)) return [];
  const claims = table.growths.flatMap((growth): Claim[] => {
    // A block that no sweep has seen may be garbage.
    if (growth.time > sweeps.nearHorizon || !isInProgram(frames[growth.site])) return [];
    const kept = siteOfKept(growth, table, frames);
    return kept === undefined ? [] : [[kept, { table, site: growth.site }]];
  });
  const claimed = claims.map(([kept]) => kept);
  return claims.filter((claim) => !isMisfit(claim, claimed, heap));
}

/**
 * A trace that starts in a library may run on into the program. If a table grows in it by one entry for
 * each object that it leaks, that table keeps them, and what the library leaks just before is another leak.
 */
function ownClaimOf(
  table: GrownBlock,
  { sites, census }: JudgedSite,
  { frames, sweeps }: Heap,
): Claim[] {
  const [{ site, witnesses }] = table.growths;
  const isLibraryTrace = frames[site].kind === 'trace' && !isInProgram(frames[site]);
  // A table whose keys are 64-bit numbers grows as the table of finalizers does.
  const isTable = (vmPartOf(table) ?? 'finalizer-table') === 'finalizer-table';
  const filling =
    isLibraryTrace &&
    isTable &&
    sites.includes(witnesses[0].site) &&
    fillingOf(table, sweeps.now, sweeps);
  if (!filling || !census) return [];
  const { fewest, most } = objectsDuring(filling, census);
  const fits = MATCH * most >= filling.entries && fewest > 0 && fewest <= MATCH * filling.entries;
  return fits ? [[site, { table, site }]] : [];
}

/** The keeper of each site's blocks. Where two functions have a claim, there is none. */
export function findKeepers(heap: Heap): Map<number, Keeper> {
  const { places, frames, sweeps } = heap;
  const claimsBySite = new Map<number, Keeper[]>();
  for (const place of places)
    for (const table of place.grown.filter((block) => isLongInGrowing(block, sweeps)))
      for (const [kept, keeper] of [...claimsOf(table, heap), ...ownClaimOf(table, place, heap)])
        claimsBySite.set(kept, [...(claimsBySite.get(kept) ?? []), keeper]);
  const keepers = new Map<number, Keeper>();
  // A line is more exact than the start of a trace.
  const isTrace = ({ site }: Keeper): number => Number(frames[site].kind === 'trace');
  for (const [site, claims] of claimsBySite) {
    const own = claims.filter((claim) => areInOneFunction(frames[claim.site], frames[site]));
    const [best, ...others] = (own.length > 0 ? own : claims).sort(
      (a, b) => isTrace(a) - isTrace(b),
    );
    const hasRival = others.some(
      (other) =>
        other.table !== best.table && !areInOneFunction(frames[other.site], frames[best.site]),
    );
    if (!hasRival) keepers.set(site, best);
  }
  return keepers;
}
