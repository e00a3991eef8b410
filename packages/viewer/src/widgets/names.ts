// Long names in little room. What they have in common goes first, and then their middle.
import type { Frame } from '@ljprof/profile';
import { html } from './dom';

/** Where LuaRocks and Tarantool install modules. What follows it is the module's own name. */
const MODULE_FOLDER = /^.*\/(?:share|lib|lib64)\/(?:tarantool|lua\/5\.1)\//;
/** A longer name that has no folder keeps this many of its last characters. */
const KEPT_ENDING = 14;

const shortPathsOf = new WeakMap<readonly Frame[], Map<string, string>>();

function commonFolder(paths: readonly string[]): string {
  let folder = paths[0]?.slice(0, paths[0].lastIndexOf('/') + 1) ?? '';
  for (const path of paths) {
    while (!path.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, '');
  }
  return folder;
}

/** The end of each absolute Lua path that has a start to spare, and that no other path ends in. */
function shortPaths(functions: readonly Frame[]): Map<string, string> {
  const files = new Set<string>();
  for (const { kind, file } of functions) if (file && kind !== 'native') files.add(file);
  const absolute = [...files].filter((file) => file.startsWith('/'));
  const own = absolute.filter((file) => !MODULE_FOLDER.test(file));
  const { length } = commonFolder(own);
  const owners = new Map<string, string[]>();
  for (const file of absolute) {
    const short = file.slice(MODULE_FOLDER.exec(file)?.[0].length ?? (length > 1 ? length : 0));
    owners.set(short, [...(owners.get(short) ?? []), file]);
  }
  return new Map(
    [...owners].flatMap(([short, [file, other]]) =>
      other === undefined && short !== file ? [[file, short]] : [],
    ),
  );
}

function shortPath({ file = '' }: Frame, functions: readonly Frame[]): string {
  const paths = shortPathsOf.get(functions) ?? shortPaths(functions);
  shortPathsOf.set(functions, paths);
  return paths.get(file) ?? file;
}

/** A frame's name without the folders that its file shares with those of other `functions`. */
export function shortName(frame: Frame, functions: readonly Frame[]): string {
  const [{ name, file = '' }, path] = [frame, shortPath(frame, functions)];
  return path === file ? name : name.replace(file, () => `…/${path}`);
}

/** Text that loses its start, and not its end, if there is too little room. */
export function cutAtStart(...content: (Node | string)[]): HTMLElement {
  return html('span', { class: 'cut-start' }, html('bdi', {}, ...content));
}

/** A frame's name, which the style sheet cuts at the start of its path first, and then in what is before that. */
export function cutInMiddle(frame: Frame, functions: readonly Frame[]): HTMLElement | string {
  const { name, file = '', source } = frame;
  const parts = (start: string, path: (Node | string)[], end: string): HTMLElement =>
    html(
      'span',
      { class: 'cut-middle' },
      html('span', {}, start),
      cutAtStart(...path),
      html('span', {}, end),
    );
  const at = source === undefined && file !== '' ? name.indexOf(file) : -1;
  if (at < 0) {
    const characters = [...name];
    if (characters.length <= 2 * KEPT_ENDING) return name;
    const ending = characters.splice(-KEPT_ENDING).join('');
    return parts(characters.join(''), [], ending);
  }
  const firstKept = file.length - shortPath(frame, functions).length;
  const dropped = html('span', { class: 'unseen' }, file.slice(0, firstKept));
  const path = [
    ...(firstKept > 0 ? [html('span', { class: 'dropped' }, dropped)] : []),
    file.slice(firstKept),
  ];
  return parts(name.slice(0, at), path, name.slice(at + file.length));
}
