import { type FrameTable, groupsAbove, NO_STACK, type StackTable } from '@ljprof/profile';

/** A folder or kind, a file, and the site. */
const MOST_STACKS_OF_A_SITE = 3;

/** Puts each of some distinct sites under its groups, which are added to the table. */
export function stackSites(
  table: FrameTable,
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
  const stackOfSite = sites.map((site) => {
    let stack = NO_STACK;
    for (const name of groupsAbove(table.frames[site])) {
      let groups = groupsIn.get(stack);
      if (!groups) groupsIn.set(stack, (groups = new Map()));
      let group = groups.get(name);
      if (group === undefined)
        groups.set(name, (group = add(stack, table.add({ kind: 'group', name }))));
      stack = group;
    }
    return add(stack, site);
  });
  return {
    stacks: { parent: parent.subarray(0, size), frame: frame.subarray(0, size) },
    stackOfSite,
  };
}
