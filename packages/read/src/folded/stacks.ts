import { UNKNOWN_FRAME } from '@ljprof/dump';
import {
  type Frame,
  FrameTable,
  type Metric,
  metricInfo,
  NO_STACK,
  type Profile,
  RowBuilder,
  StackBuilder,
  type StackTable,
} from '@ljprof/profile';
import { isRequest } from './names';

/** The stacks as the text has them, with what each name means when it stands alone. */
export interface WrittenStacks {
  /** None for a name that is left out. */
  readonly frames: readonly (Frame | undefined)[];
  readonly stacks: StackTable;
  /** For each stack. */
  readonly counts: Float64Array;
  /** Whether a frame's line is the one that was running, and not its function's first. */
  readonly hasCurrentLines?: boolean;
}

/** The builtins that share a name with a function of the C library, which only C code calls. */
const ALSO_IN_LIBC: ReadonlySet<string> = new Set(['select', 'error']);

/** As `json.encode` or `tuple:get`, and unlike a compiler's `match.part.0` or `f.cold`, or `libc.so.6`. */
const LUA_NAME = /^[A-Za-z_]\w*(?:[.:](?!(?:cold|so|localalias)$)[A-Za-z_]\w*)+$/;

/** Whether a stack is `folder;file;site`, `[native];site` or the like, as a memory profile has. */
function isSite({ frames, stacks }: WrittenStacks, stack: number): boolean {
  const path: (Frame | undefined)[] = [];
  for (let at = stack; at !== NO_STACK; at = stacks.parent[at]) {
    if (path.unshift(frames[stacks.frame[at]]) > 3) return false;
  }
  const [root, file, site] = path;
  if (root?.name === '[internal]') return path.length === 1;
  if (root?.name === '[lua]' || root?.name === '[native]') return true;
  return (
    site?.file !== undefined && site.file === file?.name && site.file.startsWith(`${root?.name}/`)
  );
}

export function hasMemoryLayout(written: WrittenStacks): boolean {
  return written.counts.some((count, stack) => count > 0 && isSite(written, stack));
}

function groupMarks(written: WrittenStacks): Uint8Array {
  const { parent } = written.stacks;
  const isGroup = new Uint8Array(parent.length);
  written.counts.forEach((count, stack) => {
    if (count === 0 || !isSite(written, stack)) return;
    for (let at = parent[stack]; at !== NO_STACK; at = parent[at]) isGroup[at] = 1;
  });
  return isGroup;
}

/** Settles what the name alone does not, and leaves out a function that would show twice. */
function inContext(
  frame: Frame,
  caller: Frame | undefined,
  mayBeNamed: boolean,
): Frame | undefined {
  const { kind, name, line, symbol } = frame;
  if (kind === 'builtin' && symbol !== undefined)
    return caller?.name === name ? undefined : { kind, name };
  if (kind === 'builtin' && ALSO_IN_LIBC.has(name) && caller?.kind === 'native') {
    return { kind: 'native', name };
  }
  const isCalledByLua = caller !== undefined && caller.kind !== 'native' && caller.kind !== 'vm';
  if (kind === 'native' && isCalledByLua && !frame.file && LUA_NAME.test(name))
    return { kind: 'builtin', name };
  return kind === 'lua' && mayBeNamed ? { ...frame, functionLine: line } : frame;
}

interface SettledStacks extends Pick<Profile, 'frames' | 'stacks'> {
  /** For each written stack that has a count, the stack that it became. */
  readonly stackOf: Int32Array;
  /** For each written stack, the request that it stands under. */
  readonly requestOf: readonly (string | undefined)[];
}

/** Gives each frame the kind that its place in a stack shows. Without calls, the stacks are of sites. */
export function settleStacks(written: WrittenStacks, hasCalls: boolean): SettledStacks {
  const isGroup = hasCalls ? undefined : groupMarks(written);
  // Naming from source needs a function's first line, which a CPU stack has and a site has not.
  // Text that has such names already must not get them twice.
  const mayBeNamed =
    hasCalls && !written.hasCurrentLines && !written.frames.some((frame) => frame?.functionName);
  const table = new FrameTable();
  const stacks = new StackBuilder();
  const innermost: Frame[] = [];
  const child = (parent: number, frame: Frame, line?: number): number => {
    const index = table.intern(frame);
    const stack = stacks.child(parent, index, line);
    innermost[stack] = table.frames[index];
    return stack;
  };

  const requestOf: (string | undefined)[] = [];
  const stackOf = new Int32Array(written.counts.length);
  written.stacks.parent.forEach((writtenParent, at) => {
    const parent = writtenParent === NO_STACK ? NO_STACK : stackOf[writtenParent];
    const caller = parent === NO_STACK ? undefined : innermost[parent];
    let frame = written.frames[written.stacks.frame[at]];
    frame &&= isGroup?.[at]
      ? { kind: 'group', name: frame.name }
      : inContext(frame, caller, mayBeNamed);
    stackOf[at] = frame === undefined ? parent : child(parent, frame, written.stacks.line?.[at]);
    requestOf[at] =
      frame?.kind === 'group' && isRequest(frame.name) ? frame.name : requestOf[writtenParent];
  });
  written.counts.forEach((count, at) => {
    if (count > 0 && stackOf[at] === NO_STACK) stackOf[at] = child(NO_STACK, UNKNOWN_FRAME);
  });
  return { frames: table.frames, stacks: stacks.finish(), stackOf, requestOf };
}

/** The frames, stacks and rows of a profile that has `metric`. */
export function toProfileTables(
  written: WrittenStacks,
  metric: Metric,
): Pick<Profile, 'frames' | 'stacks' | 'rows' | 'values'> {
  const { frames, stacks, stackOf, requestOf } = settleStacks(
    written,
    metricInfo({}, metric).subject !== 'site',
  );
  const rows = new RowBuilder([metric]);
  written.counts.forEach((count, at) => {
    if (count > 0) rows.add(rows.row(stackOf[at], { request: requestOf[at] }), metric, count);
  });
  return { frames, stacks, ...rows.finish() };
}
