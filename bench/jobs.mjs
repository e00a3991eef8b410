// The processes that the benchmark compares, each with a check of its answer.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ljprof } from './measure.mjs';

const sumOfLastNumbers = (text) =>
  [...text.matchAll(/\s(\d+)$/gm)].reduce((sum, [, value]) => sum + Number(value), 0);

export const folded = ({ path, total }, ...options) => ({
  command: ljprof('folded', path, ...options),
  check: (output) => assert.equal(sumOfLastNumbers(output), total),
});

export const report = ({ path, kind, total, live }) => ({
  command: ljprof('report', path, '--json'),
  check(output) {
    const { samples, totals } = JSON.parse(output);
    assert.equal(kind === 'sysprof' ? samples : totals.alloc_space, total);
    if (live !== undefined) assert.equal(totals.inuse_space, live);
  },
});

export const leaks = ({ path }) => ({
  command: ljprof('leaks', path, '--json'),
  check: (output) => assert.equal(typeof JSON.parse(output).conclusive, 'boolean'),
});

/** `peer` is a Tarantool, or a LuaJIT in its source tree, where its tools are. */
export function stockParser({ path, kind, total }, peer) {
  if (!peer) return undefined;
  const tree = resolve(dirname(peer), '..');
  const hasTools = !basename(peer).startsWith('tarantool') && existsSync(join(tree, 'tools'));
  return {
    command: [peer, '-e', `require('${kind}')({[==[${path}]==]})`],
    // It sometimes crashes on an input that it reads rightly at other times.
    retries: 2,
    env: hasTools ? { LUA_PATH: `${tree}/tools/?.lua;${tree}/src/?.lua;;` } : {},
    check(output) {
      const allocated = [...output.matchAll(/ events\t\+(\d+)B/g)].reduce(
        (sum, [, bytes]) => sum + Number(bytes),
        0,
      );
      assert.equal(kind === 'sysprof' ? sumOfLastNumbers(output) : allocated, total);
    },
  };
}
