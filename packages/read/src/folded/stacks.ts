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
  return kind === 'lua' && mayBeNamed ? { ...frame, functionLine: line } : frame;
}

/** The frames, stacks and rows of a profile that has `metric`. */
export function toProfileTables(
  written: WrittenStacks,
  metric: Metric,
): Pick<Profile, 'frames' | 'stacks' | 'rows' | 'values'> {
  const hasCalls = metricInfo({}, metric).subject !== 'site';
  const isGroup = hasCalls ? undefined : groupMarks(written);
  // Naming from source needs a function's first line, which a CPU stack has and a site has not.
  // Text that has such names already must not get them twice.
  const mayBeNamed =
    hasCalls && !written.hasCurrentLines && !written.frames.some((frame) => frame?.functionName);
  const table = new FrameTable();
  const stacks = new StackBuilder();
  const innermost: Frame[] = [];
  const child = (parent: number, frame: Frame): number => {
    const index = table.intern(frame);
    const stack = stacks.child(parent, index);
    innermost[stack] = table.frames[index];
    return stack;
  };

  const rows = new RowBuilder([metric]);
  const stackOf = new Int32Array(written.counts.length);
  written.stacks.parent.forEach((writtenParent, at) => {
    const parent = writtenParent === NO_STACK ? NO_STACK : stackOf[writtenParent];
    const caller = parent === NO_STACK ? undefined : innermost[parent];
    let frame = written.frames[written.stacks.frame[at]];
    frame &&= isGroup?.[at]
      ? { kind: 'group', name: frame.name }
      : inContext(frame, caller, mayBeNamed);
    stackOf[at] = frame === undefined ? parent : child(parent, frame);

    if (written.counts[at] === 0) return;
    const stack = stackOf[at] === NO_STACK ? child(NO_STACK, UNKNOWN_FRAME) : stackOf[at];
    rows.add(rows.row(stack), metric, written.counts[at]);
  });
  return { frames: table.frames, stacks: stacks.finish(), ...rows.finish() };
}
