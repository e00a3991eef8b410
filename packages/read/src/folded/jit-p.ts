// LuaJIT's own profiler, jit.p, writes only Lua frames, but spells many of them as a C function is spelled.
import { type Frame, NO_STACK } from '@ljprof/profile';
import type { WrittenStacks } from './stacks';

/** `init.lua:place`, and a builtin. */
const ONLY_JIT_P = /\.lua:[A-Za-z_]\w*$|^\[builtin#\d+\]$/;
/** What our own text has, or any profiler's that sees native code. */
const NEVER_JIT_P =
  /^\[(?!builtin#|string\b)|\)$|::|^(?:_start$|__libc_|lj_|lbox_|lua[LT]?_|coro_init$)/;
/** A C function that has no name in Lua. */
const ADDRESS = /^@0x[\da-f]+$/;

const isBareName = ({ kind, name }: Frame): boolean => kind === 'native' && !ADDRESS.test(name);

function jitPFrame(frame: Frame): Frame {
  const { name } = frame;
  if (!isBareName(frame)) return frame;
  if (name.startsWith('[builtin#')) return { kind: 'builtin', name };
  const colon = name.lastIndexOf(':');
  return colon < 0 ? { kind: 'lua', name } : { kind: 'lua', name, file: name.slice(0, colon) };
}

/** The stacks as jit.p means them, or `undefined` if they are another tool's. */
export function asJitP(written: WrittenStacks): WrittenStacks | undefined {
  const { frames, stacks, counts } = written;
  const frameOf = (stack: number): Frame | undefined => frames[stacks.frame[stack]];
  const sumOf = (some: number[]): number => some.reduce((sum, stack) => sum + counts[stack], 0);
  const all = [...counts.keys()].filter((stack) => frameOf(stack) !== undefined);
  const roots = all.filter((stack) => stacks.parent[stack] === NO_STACK);
  // A function is named by its caller, so an outermost one has only its place or its address.
  const bareRoots = roots.filter((stack) => isBareName(frameOf(stack) as Frame));
  // With `v` or `z`, every sample is counted once more, on a line that names its VM state or its zone.
  const subtotals = new Set(2 * sumOf(bareRoots) === sumOf(all) ? bareRoots : []);
  const code = [...new Set(all.filter((stack) => !subtotals.has(stack)).map(frameOf))] as Frame[];

  const isJitP =
    code.some(({ name }) => ONLY_JIT_P.test(name)) ||
    (bareRoots.length < roots.length &&
      code.some(({ kind }) => kind === 'lua') &&
      !code.some(({ name, symbol }) => symbol !== undefined || NEVER_JIT_P.test(name)));
  if (!isJitP) return undefined;
  // With `l` every frame is a current line. Otherwise functions have names, and a main chunk has line 0.
  const hasOnlyLines = code.every((frame) => !isBareName(frame) && frame.line !== 0);
  // Our own text may be only places too, but has their folders and no addresses.
  const mayBeOurs =
    code.some(({ file }) => file?.includes('/')) && !code.some(({ name }) => ADDRESS.test(name));
  return {
    frames: frames.map((frame) => frame && jitPFrame(frame)),
    stacks,
    counts: counts.map((count, stack) => (subtotals.has(stack) ? 0 : count)),
    hasCurrentLines: hasOnlyLines && !mayBeOurs,
  };
}
