// Why code is not compiled, in plain words. A reason follows the file and line that it is about.
import type { Interpreted } from '@ljprof/profile';

export interface BlockerWording {
  /** A few words, to stand beside the line. */
  readonly label: string;
  readonly reason: string;
  readonly remedy?: string;
}

type Words = readonly [label: string, reason: string, remedy?: string];

const SPLIT = 'Split the work into several loops.';
const MOVE_OUT = 'Move the call out of the hot loop, or use something that is compiled.';
const SWITCH_ON = 'Look for the call of `jit.off`, and for why it is there.';

/** `%s` stands for a blocker's detail. */
const CAUSES = new Map<string, Words>(
  Object.entries({
    closure: [
      'makes a closure',
      'makes a closure, which LuaJIT cannot compile',
      'Define the function once, outside the hot code, and pass it what it needs.',
    ],
    upvalues: [
      'closes upvalues',
      'closes upvalues, which LuaJIT cannot compile. Every return from a function that defines a closure does so, as does the end of a block whose variables a closure uses',
      'Move the code that makes the closure into a function of its own.',
    ],
    pairs: [
      'loops over pairs()',
      'loops over a table with pairs() or next, which this LuaJIT cannot compile',
      'Keep the items in an array, and use ipairs() or a numeric loop.',
    ],
    varargs: [
      'passes on ...',
      'passes on all of `...` within a loop, which LuaJIT cannot compile',
      'Copy the arguments to variables before the loop.',
    ],
    'vararg-function': [
      'takes ...',
      'starts a function that takes `...`. LuaJIT compiles such a function only as part of its caller',
      'Give it fixed parameters, or get its caller compiled.',
    ],
    'tail-call': [
      'ends in a tail call',
      'starts a function that ends in a tail call of a builtin, or of a function that takes `...`. LuaJIT cannot compile such a function on its own',
      'If that call has one result, put it in parentheses, as in `return (tonumber(x))`.',
    ],
    'jit-off': ['JIT off', 'starts a function for which the JIT is off', SWITCH_ON],
    'calls-jit-off': [
      'calls with JIT off',
      'calls a function for which the JIT is off',
      'Move the call out of the hot loop, or switch the JIT on for that function.',
    ],
    'process-jit-off': [
      'JIT off',
      'is interpreted as the JIT is off for the whole process',
      SWITCH_ON,
    ],
    finalizer: [
      'runs as a finalizer',
      'starts a function that runs in a finalizer, where LuaJIT compiles nothing',
      'Free the resource explicitly, or let the finalizer only queue the work.',
    ],
    stitch: [
      'calls %s',
      'calls %s, which is not compiled. Each call leaves the compiled code and comes back',
      MOVE_OUT,
    ],
    'after-stitch': [
      'calls %s',
      'calls %s, which is not compiled, and the compiler has given up on the code after it',
    ],
    'side-traces': [
      'too many branches',
      'starts compiled code that has all the %s side traces that it may have, so its other paths are interpreted',
      "Make its branches and types more regular, or raise the limit with `jit.opt.start('maxside=N')`.",
    ],
    'side-exit': [
      'leaves compiled code',
      'is on a path that leaves the compiled code. The compiler keeps no reason for that',
    ],
    blacklisted: [
      'given up on',
      'starts code that the compiler has given up on. The reason is no longer known, or cannot be read',
    ],
    unknown: ['not compiled', 'starts code that is not compiled. No reason was found'],
  } satisfies Record<string, Words>),
);

/** By LuaJIT's message. Each reason says what the code does. */
const ABORTS = new Map<string, Words>(
  Object.entries({
    'NYI: bytecode': [
      'has code that is never compiled',
      'runs or calls code that LuaJIT cannot compile, such as a closure or a loop over pairs()',
    ],
    blacklisted: [
      'reaches code that was given up on',
      'runs or calls code that the compiler has given up on',
    ],
    'JIT compilation disabled for function': [
      'calls with JIT off',
      'calls a function for which the JIT is off, or returns to one through a builtin',
      SWITCH_ON,
    ],
    'trace too long': [
      'too long',
      'is too long for one trace, with the functions that it calls',
      `${SPLIT} Or raise \`maxrecord\` and \`maxirconst\` with \`jit.opt.start\`.`,
    ],
    'too many snapshots': [
      'too many branches',
      'has too many branches for one trace',
      `${SPLIT} Or raise \`maxsnap\` with \`jit.opt.start\`.`,
    ],
    'trace too deep': [
      'too deep',
      'has too many nested calls and variables for one trace',
      'Flatten the calls.',
    ],
    'trace too short': [
      'too short',
      'calls C too soon for a trace to be worth making',
      'See `minstitch` of `jit.opt.start`.',
    ],
    'leaving loop in root trace': [
      'ends too soon',
      'is a loop that mostly ends before it repeats',
      'Handle the case of one item without the loop.',
    ],
    'inner loop in root trace': [
      'has an inner loop',
      'holds or calls another loop, and was given up on for that',
    ],
    'loop unroll limit reached': [
      'has short inner loops',
      'has inner loops or tail calls that are too many to unroll',
      'Write the short inner loop out, or raise `loopunroll` with `jit.opt.start`.',
    ],
    'call unroll limit reached': [
      'recurses',
      'calls a function that recurses too deeply to be inlined',
      'Replace the recursion with a loop.',
    ],
    'error thrown or hook called during recording': [
      'raises errors',
      'raises an error, or runs under a debug hook, whenever the compiler follows it',
      'Return a value for the usual case instead of an error, and remove any `debug.sethook`.',
    ],
    'missing metamethod': [
      'raises errors',
      'indexes, calls or computes with a value that does not allow it, such as nil, and catches the error',
      'Test the value, instead of catching the error.',
    ],
    'bad argument type': [
      'bad argument',
      'gives a builtin or the FFI an argument of a type that the compiler does not handle',
    ],
    'NYI: return to lower frame': [
      'returns through pcall or C',
      'returns to pcall, a metamethod or C in a way that LuaJIT cannot compile',
    ],
    'NYI: mixed sparse/dense table': [
      'mixed table',
      'looks up a fraction or a number beyond 2^31 in a table that is partly an array',
      'Keep such keys in a table of their own.',
    ],
    'NYI: unsupported C function type': [
      'FFI call',
      'makes an FFI call that LuaJIT cannot compile, such as one that passes or returns a struct by value',
      'Pass a pointer instead.',
    ],
    'NYI: unsupported C type conversion': [
      'FFI conversion',
      'makes an FFI conversion that LuaJIT cannot compile, such as filling a nested struct or making one from a table',
      'Make the object empty, and set its fields one by one.',
    ],
    'persistent type instability': [
      'unstable types',
      "changes a variable's type from one pass to the next",
      'Keep each variable to one type.',
    ],
  } satisfies Record<string, Words>),
);

function wordsOf({ cause, detail = '' }: NonNullable<Interpreted['blocker']>): Words {
  if (cause !== 'abort' && cause !== 'ffi')
    return CAUSES.get(cause) ?? ['not compiled', `is not compiled (${cause})`];
  const [label, does, remedy] = ABORTS.get(detail) ?? ['given up on', 'the compiler fails on'];
  return [
    label,
    `${cause === 'abort' ? 'starts code that ' : ''}${does} (LuaJIT says "%s")`,
    remedy,
  ];
}

/** What can be done about code that a user cannot edit. */
function remedyForTarantools({ cause, calledFrom }: NonNullable<Interpreted['blocker']>): string {
  const own = "That code is Tarantool's own";
  if (calledFrom)
    return `${own}. The program calls it mostly from ${calledFrom.file}:${calledFrom.line}; call it less often there, or do without it.`;
  return cause === 'finalizer'
    ? `${own}, and runs once for each object that it frees, such as a tuple. Fetch or make fewer of them.`
    : `${own}, and no line of the program was seen to call it.`;
}

export function wordingOf(blocker: NonNullable<Interpreted['blocker']>): BlockerWording {
  const filled = (text: string): string =>
    text.replace('%s', () => blocker.detail ?? 'a C function');
  const [label, reason, remedy] = wordsOf(blocker);
  const isOutOfReach = blocker.isTarantools && blocker.cause !== 'process-jit-off';
  return {
    label: filled(label),
    reason: filled(reason),
    remedy: isOutOfReach ? remedyForTarantools(blocker) : remedy,
  };
}

/** `app.lua:7 makes a closure, which LuaJIT cannot compile (inferred).`, and the remedy. */
export function explanationOf(blocker: NonNullable<Interpreted['blocker']>): string {
  const { reason, remedy = '' } = wordingOf(blocker);
  const { at, cause, inferred } = blocker;
  const doubt = inferred && cause !== 'unknown' && cause !== 'side-exit' ? ' (inferred)' : '';
  return `${at.file}:${at.line} ${reason}${doubt}. ${remedy}`.trimEnd();
}

/** The lines of a file that stop the compiler. A function for which the JIT is off is marked, but not the whole process. */
export function blockersByLine(
  functions: readonly Interpreted[],
  file: string,
): Map<number, NonNullable<Interpreted['blocker']>> {
  return new Map(
    functions
      .toReversed()
      .flatMap(({ blocker }) =>
        blocker?.at.file === file && blocker.cause !== 'process-jit-off'
          ? [[blocker.at.line, blocker] as const]
          : [],
      ),
  );
}
