// npm run bench -- [TOPIC...] [--peer PATH] [--server PATH] [--runs N] [--stock-runs N] [--only INPUT] [--seed N] [--keep]
import { existsSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { WORK } from './measure.mjs';

const TOPICS = [
  'speed',
  'scale',
  'growth',
  'fleet',
  'symbols',
  'page',
  'record',
  'heap',
  'waits',
  'watch',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peer: { type: 'string' },
    server: { type: 'string' },
    runs: { type: 'string', default: '5' },
    'stock-runs': { type: 'string', default: '3' },
    only: { type: 'string', multiple: true },
    seed: { type: 'string', default: '1' },
    keep: { type: 'boolean' },
  },
});
const context = {
  runs: Number(values.runs),
  stockRuns: Number(values['stock-runs']),
  seed: Number(values.seed),
  peer: values.peer && resolve(process.env.INIT_CWD ?? '.', values.peer),
  server: values.server && resolve(process.env.INIT_CWD ?? '.', values.server),
  only: values.only,
  keep: values.keep,
};

const unknown = positionals.find((topic) => !TOPICS.includes(topic));
if (unknown || (context.peer && !existsSync(context.peer))) {
  console.error(
    unknown
      ? `No topic "${unknown}": choose from ${TOPICS.join(', ')}.`
      : `No file ${context.peer}.`,
  );
  process.exit(2);
}

const memory = Math.round(totalmem() / 2 ** 30);
console.log(
  `${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory} GiB; Node ${process.version}`,
);
for (const topic of positionals.length > 0 ? positionals : TOPICS) {
  await (await import(`./${topic}.mjs`)).default(context);
}
if (!context.keep) rmSync(WORK, { recursive: true });
