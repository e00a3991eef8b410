// A CI gate: fails if a function's share grew by more than some points, and beyond noise.
//
//   node examples/ci-gate.mjs [BEFORE AFTER [POINTS]]
//
// With no arguments it compares two sample recordings, between which one function grew by 11 points.
import { diffProfiles, readProfiles, writeProfile } from 'ljprof';

const recorded = (name) => new URL(`../test-data/tarantool/${name}.bin.gz`, import.meta.url);
const [beforePath = recorded('cpu-before'), afterPath = recorded('cpu-after'), points = 15] =
  process.argv.slice(2);

// A gate should not pass because half of a dump is missing.
const before = await readProfiles(beforePath, { strict: true });
const after = await readProfiles(afterPath, { strict: true });
await writeProfile(after, 'diff.html', { format: 'html', baseline: before });

const { changes, sumBefore, sumAfter } = diffProfiles(before, after);
// Nor should it pass because a benchmark crashed before its first sample.
if (sumBefore === 0 || sumAfter === 0) {
  console.error('One side is empty, so there is nothing to judge.');
  process.exit(1);
}

for (const change of changes) {
  const growth = 100 * (change.after - change.before);
  if (change.noise || growth <= 0) continue;
  const fails = growth > Number(points);
  console.log(`${fails ? 'FAIL' : 'ok  '}  +${growth.toFixed(1)} points  ${change.name}`);
  if (fails) process.exitCode = 3;
}
console.log(`The limit is ${points} points. diff.html shows every change.`);
