import { type Frame, type FrameTable, NO_STACK, type StackBuilder } from '@ljprof/profile';

/** memprof has no stacks, so a site stands under its folder or its kind, and then its file. */
function groupsAbove({ kind, file, source }: Frame): string[] {
  if (kind === 'vm') return [];
  if (kind === 'native') return ['[native]'];
  if (file === undefined) return ['[lua]'];
  const folderEnd = source === undefined ? file.lastIndexOf('/') : -1;
  return [folderEnd > 0 ? file.slice(0, folderEnd) : '[lua]', file];
}

export function stackOfSite(site: number, table: FrameTable, stacks: StackBuilder): number {
  let stack = NO_STACK;
  for (const name of groupsAbove(table.frames[site])) {
    stack = stacks.child(stack, table.intern({ kind: 'group', name }));
  }
  return stacks.child(stack, site);
}
