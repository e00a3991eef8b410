// Runs whole processes, and measures their time and their peak memory.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
/** Inputs and outputs go here. */
export const WORK = join(ROOT, '.cache', 'bench');
mkdirSync(WORK, { recursive: true });

const GNU_TIME = '/usr/bin/time';

/** The command line of the built `ljprof`. */
export const ljprof = (...args) => [process.execPath, join(ROOT, 'dist', 'ljprof.js'), ...args];

/** Without GNU time, the kernel's high-water mark is read until the process is gone. */
function watchMemory(pid) {
  let kilobytes = NaN;
  const timer = setInterval(() => {
    try {
      kilobytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
    } catch {
      // It has just exited, or this is not Linux.
    }
  }, 10);
  return () => (clearInterval(timer), kilobytes);
}

/**
 * Runs a job once: `{ command, env, feed, drain }`. `feed(stdin)` writes its input. Its output goes
 * to `drain(stdout)`, or else to a file that `output()` reads.
 */
export async function measure({ command, env, feed, drain }) {
  const [outputFile, usageFile] = [join(WORK, 'stdout'), join(WORK, 'usage')];
  const hasTime = process.platform === 'linux' && existsSync(GNU_TIME);
  const [program, ...args] = hasTime
    ? [GNU_TIME, '-f', '%M', '-o', usageFile, ...command]
    : command;
  const output = openSync(outputFile, 'w');
  const start = performance.now();
  const child = spawn(program, args, {
    // With extra certificates, Node spends 0.1 s on them before it runs any program.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env },
    stdio: [feed ? 'pipe' : 'ignore', drain ? 'pipe' : output, 'pipe'],
  });
  closeSync(output);
  const stopWatching = hasTime ? undefined : watchMemory(child.pid);
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  const [[status], drained] = await Promise.all([
    once(child, 'close'),
    drain?.(child.stdout),
    feed?.(child.stdin),
  ]);
  const seconds = (performance.now() - start) / 1000;
  const kilobytes = stopWatching ? stopWatching() : Number(readFileSync(usageFile, 'utf8'));
  if (status !== 0) throw new Error(`${command.join(' ')} exited with ${status}: ${errors}`);
  return {
    seconds,
    megabytes: (kilobytes * 1024) / 1e6,
    output: () => drained ?? readFileSync(outputFile, 'utf8'),
  };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** A job with `retries` may fail that often, each time with a line on standard error. */
async function measureChecked(job) {
  for (let retries = job.retries ?? 0; ; retries--) {
    try {
      const result = await measure(job);
      job.check?.(result.output());
      return result;
    } catch (error) {
      if (retries === 0) throw error;
      console.error(`Trying again: ${error.message.split('\n', 1)[0]}`);
    }
  }
}

/**
 * Runs named jobs in alternation, and gives each one's median `{ seconds, megabytes }`. A job's
 * `check(output)` must throw if the answer is wrong, and its `runs` may ask for fewer runs.
 */
export async function compare(jobs, runs) {
  const entries = Object.entries(jobs).filter(([, job]) => job);
  const results = entries.map(() => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, [, job]] of entries.entries()) {
      if (run >= (job.runs ?? runs)) continue;
      results[index].push(await measureChecked(job));
    }
  }
  const middle = (index, field) => median(results[index].map((result) => result[field]));
  return Object.fromEntries(
    entries.map(([name], index) => [
      name,
      Object.fromEntries(['seconds', 'megabytes'].map((field) => [field, middle(index, field)])),
    ]),
  );
}

/** `0.52 s, 71 MB`. */
export const cost = (result) =>
  result
    ? `${result.seconds.toFixed(result.seconds < 10 ? 2 : 1)} s, ${Math.round(result.megabytes)} MB`
    : 'not run';

export const ratio = (a, b) => (a && b ? `${(a / b).toFixed(a / b < 10 ? 2 : 0)}×` : '');

/** Prints a table's head in Markdown, and returns a function that prints a row. */
export function startTable(title, headings) {
  const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n### ${title}\n`);
  row(...headings);
  row(...headings.map(() => '---'));
  return row;
}
