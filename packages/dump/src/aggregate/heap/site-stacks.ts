import { NOT_FOUND } from '@ljprof/base';
import { groupsAbove, NO_STACK, type StackTable } from '@ljprof/profile';
import { SlotCache } from '../frames/slot-cache';
import type { SiteResolver } from './site-resolver';

/** A folder or kind, a file, and the site. */
const MOST_STACKS_OF_A_SITE = 3;

/** Puts each of some distinct sites under its groups, which are added to the table. */
export function stackSites(
  { table, lua }: SiteResolver,
  sites: Int32Array,
): { stacks: StackTable; stackOfSite: Int32Array } {
  const parent = new Int32Array(MOST_STACKS_OF_A_SITE * sites.length);
  const frame = new Int32Array(parent.length);
  let size = 0;
  function add(outer: number, innermost: number): number {
    parent[size] = outer;
    frame[size] = innermost;
    return size++;
  }

  const groupsIn = new Map<number, Map<string, number>>();
  function groupByName(outer: number, name: string): number {
    let groups = groupsIn.get(outer);
    if (!groups) groupsIn.set(outer, (groups = new Map()));
    let group = groups.get(name);
    if (group === undefined)
      groups.set(name, (group = add(outer, table.add({ kind: 'group', name }))));
    return group;
  }

  // No two strings have one name, so their groups need no map, which would be the largest table of all.
  const groupOfString = new SlotCache();
  const stackOfSite = sites.map((site) => {
    const names = groupsAbove(table.frames[site]);
    if (table.frames[site].source === undefined)
      return add(names.reduce(groupByName, NO_STACK), site);
    const chunk = lua.chunkOf(site);
    if (groupOfString.get(chunk) === NOT_FOUND) {
      const [kind, name] = names;
      groupOfString.set(
        chunk,
        add(groupByName(NO_STACK, kind), table.add({ kind: 'group', name })),
      );
    }
    return add(groupOfString.get(chunk), site);
  });
  return {
    stacks: { parent: parent.subarray(0, size), frame: frame.subarray(0, size) },
    stackOfSite,
  };
}
