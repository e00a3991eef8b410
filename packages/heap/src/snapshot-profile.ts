import { formatPlural, type Warning } from '@ljprof/base';
import { type Frame, NO_STACK, type Profile, type SnapshotInfo, totalOf } from '@ljprof/profile';
import { countThreads, countTypes } from './census';
import { describePaths, type Paths } from './describe-paths';
import { findDominators } from './graph/dominators';
import { findBestPaths } from './paths/best-paths';
import { Contents } from './paths/contents';
import { Follower } from './paths/follow';
import { PathTree } from './paths/path-tree';
import { separateShared } from './paths/sharing';
import { PathTexts } from './paths/wording';
import type { Snapshot } from './stream/snapshot-reader';

type Tables = Pick<Profile, 'frames' | 'stacks' | 'rows' | 'values'>;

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

function warningsOf({ facts, warnings }: Snapshot, source: string): Warning[] {
  const unsettled = Number(facts.get('unsettledTables'));
  if (!(unsettled > 0)) return [...warnings];
  const message = `the program kept rehashing ${formatPlural(unsettled, 'table')} during the walk, so some entries there may be missing`;
  return [...warnings, { code: 'unsettled-tables', message, source }];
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
  const otherHolders = separateShared({ graph, tree, follower, texts, dominator }, best);
  const tables = tablesOf({ tree, texts, otherHolders, contents: new Contents(graph, tree, best) });
  const profile = { kind: 'heap', ...tables, dumps: [], warnings: warningsOf(snapshot, name) };

  function amount(fact: string): number | undefined {
    const value = facts.get(fact);
    return typeof value === 'number' ? value : undefined;
  }
  const [cpu, longestSlice] = [amount('busyMicroseconds'), amount('longestSliceMicroseconds') ?? 0];
  const info: SnapshotInfo = {
    luaHeap: amount('luaHeap'),
    reached: totalOf(profile, 'retained_space') + (amount('freeStringSlots') ?? 0),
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
  return { ...profile, inputs: [{ name, format: 'recording', complete, snapshot: info }] };
}
