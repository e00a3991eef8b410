// memprof has no stacks, so a block that C or Tarantool's own Lua makes does not say for whom. But
// the table that keeps such blocks grows at the guilty line, right after one of them is born.
import { type Frame, isInProgram } from '@ljprof/profile';
import { type GrownBlock, type Growth, isLongInGrowing, vmPartOf } from './grown-blocks';
import type { Sweeps } from './sweeps';

export interface Keeper {
  readonly table: GrownBlock;
  /** Where it grew. */
  readonly site: number;
}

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

/** For each site, the tables of the program that grew right after it made a block which is still kept. */
function claimsOf(
  tables: readonly GrownBlock[],
  frames: readonly Frame[],
  sweeps: Sweeps,
): Map<number, Keeper[]> {
  const claims = new Map<number, Keeper[]>();
  for (const table of tables) {
    if (vmPartOf(table) || !isLongInGrowing(table, sweeps)) continue;
    // A block that no sweep has seen may be garbage.
    for (const growth of table.growths.filter(({ time }) => time <= sweeps.nearHorizon)) {
      const kept = isInProgram(frames[growth.site]) ? siteOfKept(growth, table, frames) : undefined;
      if (kept !== undefined)
        claims.set(kept, [...(claims.get(kept) ?? []), { table, site: growth.site }]);
    }
  }
  return claims;
}

/** The keeper of each site's blocks. Where two functions have a claim, there is none. */
export function findKeepers(
  tables: readonly GrownBlock[],
  frames: readonly Frame[],
  sweeps: Sweeps,
): Map<number, Keeper> {
  const keepers = new Map<number, Keeper>();
  // A line is more exact than the start of a trace.
  const isTrace = ({ site }: Keeper): number => Number(frames[site].kind === 'trace');
  for (const [site, claims] of claimsOf(tables, frames, sweeps)) {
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
