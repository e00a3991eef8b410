// How Lua frames are spelled from their fields.
import type { Frame } from './profile';

/** `shop/pricing.lua:6` or `M.risk_score (shop/pricing.lua:6)`, after `[trace] ` for a trace. */
export function luaFrameName({ kind, functionName, file, line }: Omit<Frame, 'name'>): string {
  const place =
    functionName === undefined ? `${file}:${line}` : `${functionName} (${file}:${line})`;
  return kind === 'trace' ? `[trace] ${place}` : place;
}

/** Whether a frame is of a Lua chunk that has a name. */
export function hasLuaFile(frame: Frame): frame is Frame & { readonly file: string } {
  return (frame.kind === 'lua' || frame.kind === 'trace') && frame.file !== undefined;
}

/** memprof has no stacks, so a site stands under its folder or its kind, and then its file. */
export function groupsAbove({ kind, file, source }: Frame): string[] {
  if (kind === 'vm') return [];
  if (kind === 'native') return ['[native]'];
  if (file === undefined) return ['[lua]'];
  const folderEnd = source === undefined ? file.lastIndexOf('/') : -1;
  return [folderEnd > 0 ? file.slice(0, folderEnd) : '[lua]', file];
}
