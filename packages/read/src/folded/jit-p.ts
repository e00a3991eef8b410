// LuaJIT's own profiler, jit.p, writes only Lua frames, but spells many of them as a C function is spelled.
import type { Frame } from '@ljprof/profile';

/** `init.lua:place`, and a builtin. */
const ONLY_JIT_P = /\.lua:[A-Za-z_]\w*$|^\[builtin#\d+\]$/;
/** What our own text has, or any profiler's that sees native code. */
const NEVER_JIT_P = /^\[(?!builtin#|string\b)|\)$|^(?:_|l[jb]\w*_|lua[LT]?_|coro_init$)|::/;

export function isFromJitP(frames: readonly Frame[], hasSplit: boolean): boolean {
  if (hasSplit || frames.some(({ name }) => ONLY_JIT_P.test(name))) return true;
  const lua = frames.filter(({ kind }) => kind === 'lua');
  const hasOnlyBaseNames = lua.every(({ file }) => file?.endsWith('.lua') && !file.includes('/'));
  return (
    lua.length > 0 &&
    hasOnlyBaseNames &&
    !frames.some(({ name, symbol }) => symbol !== undefined || NEVER_JIT_P.test(name))
  );
}

/** With `l` every frame is a current line. Otherwise functions have names, and a main chunk has line 0. */
export function hasCurrentLines(frames: readonly Frame[]): boolean {
  return frames.every(({ kind, line, name }) =>
    kind === 'lua' ? line !== undefined && line > 0 : kind !== 'native' || name.startsWith('['),
  );
}

export function jitPFrame(frame: Frame): Frame {
  const { kind, name } = frame;
  if (kind !== 'native') return frame;
  if (name.startsWith('[builtin#')) return { kind: 'builtin', name };
  if (/^@0x[\da-f]+$/.test(name)) return frame;
  const colon = name.lastIndexOf(':');
  return colon < 0 ? { kind: 'lua', name } : { kind: 'lua', name, file: name.slice(0, colon) };
}
