import { listOf, Numbering, PairIndex } from '@ljprof/base';
import { type Frame, groupFunctions, type Profile } from '@ljprof/profile';

/** The profiler takes the grey one for its default. */
const CATEGORY_COLORS = {
  Other: 'grey',
  Lua: 'yellow',
  Native: 'blue',
  JIT: 'green',
  GC: 'orange',
};
type Category = keyof typeof CATEGORY_COLORS;
const CATEGORIES = Object.keys(CATEGORY_COLORS) as Category[];

export const CATEGORY_LIST = CATEGORIES.map((name) => ({
  name,
  color: CATEGORY_COLORS[name],
  subcategories: ['Other'],
}));

/** The tables that all threads share. Every stack of the profile keeps its index. */
export function sharedTables(profile: Profile): object {
  // The profiler's frames are our locations.
  const locations = new PairIndex();
  const frames: Frame[] = [];
  const lines: (number | undefined)[] = [];
  const frameOfStack = profile.stacks.frame.map((frame, stack) => {
    const line = profile.stacks.line?.[stack] ?? 0;
    const location = locations.intern(frame, line);
    frames[location] = profile.frames[frame];
    lines[location] = line || frames[location].line;
    return location;
  });
  const functions = groupFunctions(frames);
  const strings = new Numbering<string>();
  const files = new Numbering<string>();
  for (const { file } of functions.frames) if (file !== undefined) files.of(file);
  const chunkTexts = new Map(
    frames.flatMap(({ file, source }) => (source ? [[file, source]] : [])),
  );

  return {
    stackTable: {
      length: frameOfStack.length,
      frame: frameOfStack,
      prefix: listOf(profile.stacks.parent, (parent) => (parent < 0 ? null : parent)),
    },
    frameTable: table([...frames.keys()], {
      func: (at) => functions.ofFrame[at],
      category: (at) => CATEGORIES.indexOf(categoryOf(frames[at])),
      subcategory: 0,
      line: (at) => lines[at] || null,
      column: null,
      address: -1,
      inlineDepth: 0,
      nativeSymbol: null,
      innerWindowID: null,
      originalLocation: null,
    }),
    funcTable: table(functions.frames, {
      name: ({ name }) => strings.of(name),
      // The profiler's filter for scripts then shows Lua alone, and its filter for native code C.
      isJS: ({ kind }) => kind === 'lua' || kind === 'builtin' || kind === 'trace',
      relevantForJS: ({ kind }) => kind === 'vm' || kind === 'group',
      source: ({ file }) => (file === undefined ? null : files.of(file)),
      lineNumber: ({ functionLine }) => functionLine || null,
      columnNumber: null,
      resource: -1,
      originalLocation: null,
    }),
    sources: table(files.values, {
      filename: (file) => strings.of(file),
      content: (file) => (profile.sources?.get(file) ?? chunkTexts.get(file)) || null,
      id: null,
      startLine: 1,
      startColumn: 1,
      sourceMapURL: null,
    }),
    resourceTable: emptyTable('lib', 'name', 'host', 'type'),
    nativeSymbols: emptyTable('libIndex', 'address', 'name', 'functionSize'),
    sourceLocationTable: emptyTable('source', 'line', 'column'),
    // Last, since writing the tables is what numbers the strings.
    stringArray: strings.values.values(),
  };
}

function categoryOf({ kind, name }: Frame): Category {
  if (kind === 'lua' || kind === 'builtin') return 'Lua';
  if (kind === 'native') return 'Native';
  if (kind === 'trace' || (kind === 'vm' && name.startsWith('[jit '))) return 'JIT';
  return kind === 'vm' && name === '[gc]' ? 'GC' : 'Other';
}

/** Each column is a function of the row, or one value for all rows. */
function table<Row>(
  rows: readonly Row[],
  columns: Record<string, ((row: Row) => unknown) | number | null>,
): object {
  const lists = Object.entries(columns).map(([name, cell]) => [
    name,
    listOf(rows, typeof cell === 'function' ? cell : () => cell),
  ]);
  return { length: rows.length, ...Object.fromEntries(lists) };
}

export function emptyTable(...columns: string[]): object {
  return table([], Object.fromEntries(columns.map((name) => [name, null])));
}
