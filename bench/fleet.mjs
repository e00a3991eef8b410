// Merging many Tarantool dumps: memory against their number, and time against the number of jobs.
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { compare, cost, ljprof, ROOT, startTable, WORK } from './measure.mjs';

const RECORDINGS = ['cpu-shop', 'cpu-before', 'cpu-after', 'cpu-null-frames', 'cpu-truth'];
const FOLDER = join(WORK, 'fleet');

/** Uncompressed, as the profiler writes them. */
function unpack(name) {
  const recording = join(ROOT, 'test-data', 'tarantool', name);
  const path = join(FOLDER, `${name}.bin`);
  writeFileSync(path, gunzipSync(readFileSync(`${recording}.bin.gz`)));
  return { path, samples: JSON.parse(readFileSync(`${recording}.expected.json`, 'utf8')).samples };
}

/** Returns a job for each number of threads, over a folder of `count` dumps. */
function cluster(dumps, count) {
  const folder = join(FOLDER, String(count));
  mkdirSync(folder);
  let samples = 0;
  for (let instance = 0; instance < count; instance++) {
    const dump = dumps[instance % dumps.length];
    symlinkSync(dump.path, join(folder, `${instance}.bin`));
    samples += dump.samples;
  }
  const check = (output) => {
    const counted = output.match(/\d+$/gm).reduce((sum, value) => sum + Number(value), 0);
    if (counted !== samples)
      throw new Error(`${count} dumps gave ${counted} of ${samples} samples`);
  };
  return (jobs) => ({ command: ljprof('folded', folder, '--jobs', String(jobs)), check });
}

export default async function run({ runs }) {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER);
  const dumps = RECORDINGS.map(unpack);
  const [few, many] = [cluster(dumps, 20), cluster(dumps, 200)];
  const jobs = { few1: few(1), few2: few(2), many1: many(1), many2: many(2) };
  const { few1, few2, many1, many2 } = await compare(jobs, runs);

  const row = startTable('Merging Tarantool CPU dumps', ['Dumps', '`--jobs 1`', '`--jobs 2`']);
  row(20, cost(few1), cost(few2));
  row(200, cost(many1), cost(many2));
}
