import fc from 'fast-check';
import { findDominators } from './dominators';

function edgesOf(lists) {
  const firstEdge = new Int32Array(lists.length + 1);
  lists.forEach((list, node) => (firstEdge[node + 1] = firstEdge[node] + list.length));
  return { firstEdge, target: Int32Array.from(lists.flat()) };
}

function reachedWithout(lists, removed) {
  const reached = new Set(removed === 0 ? [] : [0]);
  for (const node of reached)
    for (const next of lists[node]) if (next !== removed) reached.add(next);
  return reached;
}

/** By the definition: of the nodes whose removal cuts a node off, the one that cuts off the fewest. */
function dominatorsByRemoval(lists) {
  const all = reachedWithout(lists);
  const left = lists.map((_, node) => reachedWithout(lists, node));
  return lists.map((_, node) => {
    const cutting = [...all].filter((other) => other !== node && !left[other].has(node));
    return all.has(node) ? (cutting.sort((a, b) => left[b].size - left[a].size)[0] ?? -1) : -1;
  });
}

test('the dominators of any graph are those of the definition', () => {
  const graphs = fc.integer({ min: 1, max: 30 }).chain((count) =>
    fc.array(fc.array(fc.nat(count - 1), { maxLength: 4 }), {
      minLength: count,
      maxLength: count,
    }),
  );
  fc.assert(
    fc.property(graphs, (lists) => {
      expect([...findDominators(edgesOf(lists))]).toEqual(dominatorsByRemoval(lists));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('a long list whose values are also in a table needs no recursion, and no quadratic time', () => {
  const count = 300_000;
  const table = 2 * count + 1;
  const links = Array.from({ length: count }, (_, at) => [
    ...(at + 1 < count ? [at + 2] : []),
    count + at + 1,
  ]);
  const values = links.map((link) => link.at(-1));
  const dominator = findDominators(
    edgesOf([[1, table], ...links, ...values.map(() => []), values]),
  );
  expect([dominator[count], dominator[2 * count], dominator[table]]).toEqual([count - 1, 0, 0]);
});
