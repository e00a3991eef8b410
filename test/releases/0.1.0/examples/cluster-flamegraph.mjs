// One flame graph for a whole cluster, from a dump of each instance.
//
//   node examples/cluster-flamegraph.mjs [DUMP_OR_FOLDER...]
import { readProfiles, topFunctions, writeProfile } from 'ljprof';

const recorded = (name) => new URL(`../test-data/tarantool/${name}.bin.gz`, import.meta.url);
const given = process.argv.slice(2);
const sources = given.length > 0 ? given : ['cpu-shop', 'cpu-before', 'cpu-killed'].map(recorded);

const profile = await readProfiles(sources);
for (const { source, message } of profile.warnings) {
  console.warn(source ? `${source}: ${message}` : message);
}

const title = `${profile.dumps.length} instances`;
await writeProfile(profile, 'cluster.html', { format: 'html', title });

console.log(`Wrote cluster.html for ${title}. The hottest functions:`);
for (const { frame, self } of topFunctions(profile).slice(0, 5)) {
  console.log(`${String(self).padStart(8)}  ${frame.name}`);
}
