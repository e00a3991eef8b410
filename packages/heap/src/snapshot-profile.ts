import { formatPlural, type Warning } from '@ljprof/base';
import {
  findHolders,
  type Frame,
  NO_STACK,
  type Profile,
  type SnapshotInfo,
  totalOf,
} from '@ljprof/profile';
import { countThreads, countTypes } from './census';
import { describePaths, MOVING_NOTE, type Paths } from './describe-paths';
import { findDominators } from './graph/dominators';
import { findBestPaths } from './paths/best-paths';
import { Contents } from './paths/contents';
import { Follower } from './paths/follow';
import { findLosses } from './paths/losses';
import { Movement } from './paths/movement';
import { PathTree } from './paths/path-tree';
import { separateShared } from './paths/sharing';
import { PathTexts } from './paths/wording';
import type { Snapshot } from './stream/snapshot-reader';

type Tables = Pick<Profile, 'frames' | 'stacks' | 'rows' | 'values'>;

/** Less is not worth a warning, and may be the agent's own. */
const LEAST_GONE = { share: 0.02, bytes: 512 * 1024, objects: 2000 };
const MOST_NAMED_HOLDERS = 3;

/** Each path is a stack, and a row has what is on that very path. So a stack's total is what it retains. */
function tablesOf(paths: Paths): Tables {
  const { tree, contents } = paths;
  const frames: Frame[] = [];
  const parents: number[] = [];
  const stackOf = new Int32Array(tree.size).fill(NO_STACK);
  describePaths(paths).forEach((frame, path) => {
    if (!frame) return;
    stackOf[path] = frames.push(frame) - 1;
    parents.push(stackOf[tree.parent[path]]);
  });
  const used = Array.from(stackOf.keys()).filter(
    (path) => stackOf[path] !== NO_STACK && contents.objects[path] + contents.tupleBytes[path] > 0,
  );
  const column = (values: Float64Array): Float64Array =>
    Float64Array.from(used, (path) => values[path]);
  return {
    frames,
    stacks: { parent: Int32Array.from(parents), frame: Int32Array.from(frames.keys()) },
    rows: { stack: Int32Array.from(used, (path) => stackOf[path]) },
    values: {
      retained_space: column(contents.bytes),
      retained_objects: column(contents.objects),
      pinned_space: column(contents.tupleBytes),
    },
  };
}

/** The share of the heap that the walk saw leave its holders, less what came into any. */
function shareGone({ facts, found, beforeReview }: Snapshot): number {
  if (!beforeReview) return 0;
  const objects = beforeReview.objects + Number(facts.get('entriesGone'));
  const shareOf = (before: number, after: number, least: number): number =>
    before - after > least ? 1 - after / before : 0;
  return Math.max(
    shareOf(beforeReview.bytes, found.bytes, LEAST_GONE.bytes),
    shareOf(objects, found.objects, LEAST_GONE.objects),
  );
}

function listOf(paths: readonly string[]): string {
  return [
    ...paths.slice(0, MOST_NAMED_HOLDERS),
    ...(paths.length > MOST_NAMED_HOLDERS ? ['...'] : []),
  ].join('; ');
}

/** `cut` are the paths at which the walk lost its way. */
function warningsOf(
  snapshot: Snapshot,
  profile: Profile,
  cut: string[],
  source: string,
): Warning[] {
  const moving = findHolders(profile).filter(({ holds }) => holds?.endsWith(MOVING_NOTE));
  const gone = shareGone(snapshot);
  const unsettled = Number(snapshot.facts.get('unsettledTables'));
  const messages = [
    snapshot.complete &&
      cut.length > 0 &&
      `the program unlinked a list or replaced an object faster than the walk could follow, so the rest is missing, however large: ${listOf(cut)}`,
    unsettled > 0 &&
      `the program kept changing ${formatPlural(unsettled, 'large table')} during the walk, so entries there may be missing, or seem to be shared`,
    snapshot.facts.has('birthsMissed') &&
      'the program made objects faster than the walk could follow, so some may be missing, or seem to be shared',
    snapshot.complete &&
      gone > LEAST_GONE.share &&
      `about ${Math.round(100 * gone)}% of the heap left its holders during the walk, and is not counted; that is right if the program dropped it, as a busy queue does, but a loss if it moved into small tables that had been read`,
    moving.length > 0 &&
      `data moved during the walk, so some may be missing, and what seems shared may have passed from one place to the other: ${listOf(moving.map(({ path }) => path))}`,
  ].filter((message) => message !== false);
  const code = 'unsettled-tables';
  return [...snapshot.warnings, ...messages.map((message) => ({ code, message, source }))];
}

/** Who holds what in a snapshot. */
export function snapshotProfile(snapshot: Snapshot, name: string): Profile {
  const { graph, facts, complete } = snapshot;
  const dominator = findDominators(graph);
  const tree = new PathTree();
  const texts = new PathTexts(tree);
  const follower = new Follower(graph, tree, String(facts.get('server')).startsWith('Tarantool'));
  const best = findBestPaths(graph, tree, follower);
  const threads = countThreads(graph, tree, best);
  const movement = new Movement(graph, tree, follower, best, snapshot.firstReadings);
  const sharing = separateShared({ graph, tree, follower, texts, dominator, movement }, best);
  const contents = new Contents(graph, tree, best);
  const cut = findLosses(snapshot, tree, best, contents);
  const tables = tablesOf({ tree, texts, ...sharing, contents, cut });
  const profile = { kind: 'heap', ...tables, dumps: [], warnings: [] };

  function amount(fact: string): number | undefined {
    const value = facts.get(fact);
    return typeof value === 'number' ? value : undefined;
  }
  const [cpu, longestSlice] = [amount('busyMicroseconds'), amount('longestSliceMicroseconds') ?? 0];
  const info: SnapshotInfo = {
    luaHeap: amount('luaHeap'),
    reached:
      totalOf(profile, 'retained_space') + (amount('freeStringSlots') ?? 0) + snapshot.spareBytes,
    objects: totalOf(profile, 'retained_objects'),
    pinnedTuples: totalOf(profile, 'pinned_space'),
    resident: amount('resident'),
    arenas: amount('arenas'),
    types: countTypes(graph, best),
    threads,
    ...(cpu !== undefined && {
      walk: {
        cpu: cpu / 1000,
        longestSlice: longestSlice / 1000,
        compiled: amount('compiled') === 1,
      },
    }),
  };
  const whole: Profile = {
    ...profile,
    inputs: [{ name, format: 'recording', complete, snapshot: info }],
  };
  const cutPaths = cut.map((path) => texts.of(path));
  return { ...whole, warnings: warningsOf(snapshot, whole, cutPaths, name) };
}
