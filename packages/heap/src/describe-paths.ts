import type { Frame } from '@ljprof/profile';
import type { Contents } from './paths/contents';
import { ROOT_NAMES } from './paths/follow';
import { EMPTY_PATH, type PathTree } from './paths/path-tree';
import type { Sharing } from './paths/sharing';
import { locationOf, type PathTexts } from './paths/wording';
import { Kind, Root } from './stream/records';

/** A field of a container's records is a place of its own if each is a table or a string this large, or a list. */
const LEAST_BYTES_EACH = 8 * 1024;

/** Ends the description of a place whose objects moved. */
export const MOVING_NOTE = '; uncertain, as they moved during the walk';
/** The same, for a place of which a part was gone before it could be read. */
const CUT_NOTE = '; at least, as it changed too fast to be read';

export interface Paths extends Sharing {
  readonly tree: PathTree;
  readonly texts: PathTexts;
  readonly contents: Contents;
  /** The paths at which the walk lost its way. */
  readonly cut: readonly number[];
}

function totalsOf({ parent }: PathTree, values: Float64Array): Float64Array {
  const totals = values.slice();
  for (let path = totals.length - 1; path > EMPTY_PATH; path--)
    totals[parent[path]] += totals[path];
  return totals;
}

/** Which paths can be named as holders. */
function findPlaces({ tree, contents }: Paths): Uint8Array {
  const isPlace = new Uint8Array(tree.size);
  const isPlural = new Uint8Array(tree.size);
  // Such a path has not come to any of the program's data yet, and would tell its reader nothing.
  const isNameless = new Uint8Array(tree.size);
  for (let path = 1; path < tree.size; path++) {
    const { kind } = tree.lastStep(path);
    const parent = tree.parent[path];
    const count = contents.count[path];
    const isCode = count === 0 || contents.kindOn(path) === Kind.Function;
    const isStart = kind === 'root' || kind === 'frame' || kind === 'file';
    const isRecord = contents.fieldsOn(path) !== '';
    const tellsNothing = isCode || (kind === 'element' && !isRecord);
    isNameless[path] = isStart || (isNameless[parent] && tellsNothing) ? 1 : 0;
    isPlural[path] = isPlural[parent] || kind === 'element' || count > 1 ? 1 : 0;
    const isLarge = contents.bytes[path] >= LEAST_BYTES_EACH * Math.max(contents.count[parent], 1);
    const isNamed = !isPlural[parent] || isNameless[parent] || isLarge || kind === 'shared';
    isPlace[path] = (
      kind === 'element' ? isNameless[parent] && isRecord : kind !== 'code' && isNamed
    )
      ? 1
      : 0;
  }
  return isPlace;
}

/** The other holder of a path's own objects, of most of its elements, or of a table that it is reached through. */
function otherHolderOf({ tree, contents, otherHolders }: Paths, path: number): number | undefined {
  for (const each of [path, contents.elementsOf(path)]) {
    const other = otherHolders.get(each ?? -1);
    if (each !== undefined && other && 2 * other.count >= contents.count[each]) return other.path;
  }
  const other = otherHolders.get(tree.parent[path]);
  return other?.isData && contents.count[tree.parent[path]] === 1 ? other.path : undefined;
}

/** Whether a path's own objects have a second holder of the same standing: two fields, or two upvalues. */
function isShared({ tree, texts, otherHolders }: Paths, path: number, other: number): boolean {
  const isVariable = (each: number): boolean => tree.lastStep(each).kind === 'upvalue';
  const known = otherHolders.get(path);
  // A module is often a global too, and that is one holder with two names.
  const isModule = [path, other].some((each) => texts.of(tree.parent[each]) === 'package.loaded');
  if (known?.path !== other || isModule) return false;
  return known.isData ? !isVariable(path) : isVariable(path) && isVariable(other);
}

/** A frame for each path that leads to anything. Its name is the whole path, so equal names are one holder. */
export function describePaths(paths: Paths): (Frame | undefined)[] {
  const { tree, texts, contents } = paths;
  const objects = totalsOf(tree, contents.objects);
  const tuples = totalsOf(tree, contents.tupleBytes);
  const isPlace = findPlaces(paths);
  const placeOf = (path: number): number =>
    isPlace[path] || path === EMPTY_PATH ? path : placeOf(tree.parent[path]);
  const moving = new Set(paths.moving.map(placeOf));
  const cut = new Set(paths.cut.map(placeOf).filter((path) => path !== EMPTY_PATH));
  function noteOn(path: number): string {
    // The holder of a list's head stands for the list.
    if (cut.has(path) || cut.has(tree.parent[path])) return CUT_NOTE;
    return moving.has(path) ? MOVING_NOTE : '';
  }
  return tree.parent.map((_, path): Frame | undefined => {
    if (path === EMPTY_PATH || objects[path] + tuples[path] === 0) return undefined;
    const step = tree.lastStep(path).kind;
    const frame = { kind: step === 'root' ? 'vm' : 'lua', name: texts.of(path) } as const;
    if (!isPlace[path]) return frame;
    const heldAt = locationOf(tree.whereabouts[path]);
    const other = otherHolderOf(paths, path);
    // C code keeps a reference to each of its modules, and that is nothing for a program to cut.
    const hasOther = other !== undefined && !texts.of(other).startsWith(ROOT_NAMES[Root.Registry]);
    return {
      ...frame,
      holds: contents.describe(path) + noteOn(path),
      ...(heldAt && { heldAt }),
      ...(contents.entries[path] > 0 && { entries: contents.entries[path] }),
      ...(hasOther && {
        [isShared(paths, path, other) ? 'sharedWith' : 'alsoHeldBy']: texts.of(other),
      }),
    };
  });
}
