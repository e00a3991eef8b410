import { maskFiberName, type VmState } from '@ljprof/base';
import { type Chunk, describeChunk, STANDARD_NAMING } from '@ljprof/dump';
import {
  type Frame,
  type FrameKind,
  FrameTable,
  isOffCpu,
  LEFT_OUT,
  NO_STACK,
  OUTSIDE_LUA_FRAME,
  RowBuilder,
  StackBuilder,
} from '@ljprof/profile';
import { unescapeBytes, unescapeText } from '../escapes';
import { MOST_FRAMES_IN_SAMPLE } from '../limits';
import { NativeFrames } from './native-frames';

/** The compiler's phases are not told apart. Version 2 has the VM's own work among its frames. */
const STATES: ReadonlyMap<string, { readonly state: VmState; readonly leafInVersion1?: Frame }> =
  new Map([
    ['N', { state: 'TRACE' }],
    ['I', { state: 'LFUNC' }],
    ['F', { state: 'FFUNC' }],
    ['C', { state: 'CFUNC' }],
    ['X', { state: 'EXIT' }],
    ['G', { state: 'GC', leafInVersion1: { kind: 'vm', name: '[gc]' } }],
    ['J', { state: 'RECORD', leafInVersion1: { kind: 'vm', name: '[jit compiler]' } }],
  ]);

const NAMED_KINDS: Readonly<Record<string, FrameKind>> = {
  builtin: 'builtin',
  marker: 'vm',
  request: 'group',
};

/** These markers become a label, so that they take no time from the function that runs. */
const ALLOCATION_MARKERS = new Map([
  ['[allocation]', 'small'],
  ['[gc debt]', 'debt'],
  ['[gc late]', 'late'],
  ['[large allocation]', 'large'],
]);

const LEFT_OUT_ID = '0';
const NO_FIBER_ID = '0';
const PLACE_IN_VERSION_1 =
  /^(?<letter>[A-Z]) (?<fiber>\d+) (?<held>[01]) (?<line>\d{1,9}) (?<frames>.+)$/;
const PLACE = /^(?<letter>[A-Z]) (?<fiber>\d+) (?<frames>.+)$/;
const FUNCTION = /^(\d+) (\d{1,9})(?: (\d{1,9}))?$/;
const MOST_CACHED_LENGTH = 8 * 2 ** 20;

/** An index into the frames, and for a Lua function the line that it runs. */
interface DefinedFrame {
  readonly index: number;
  readonly line?: number;
}

/** Where a sample was taken. */
export interface Place {
  readonly row: number;
  /** Undefined outside Lua. */
  readonly fiber?: string;
  /** Version 1 says here whether the fiber has held the thread since the last sample. */
  readonly held: boolean;
}

/** Takes the definitions of a samples file, and turns the end of each sample's line into a row. */
export class Places {
  readonly frames = new FrameTable();
  readonly stacks = new StackBuilder();
  readonly rows = new RowBuilder(['samples']);
  private readonly chunks = new Map<string, Chunk>();
  private readonly defined = new Map<string, DefinedFrame>();
  private readonly allocations = new Map<string, string>();
  private readonly fibers = new Map([[NO_FIBER_ID, '']]);
  private readonly rowsOfStacks = new Map<string, number>();
  private readonly rowsOffCpu = new Set<number>();
  private readonly cache = new Map<string, Place>();
  private cachedLength = 0;
  private outsideRow?: number;

  readonly natives: NativeFrames;

  constructor(
    readonly version: number,
    exactAddresses = false,
  ) {
    this.natives = new NativeFrames(exactAddresses);
  }

  get outside(): Place {
    this.outsideRow ??= this.rows.row(this.extend(NO_STACK, OUTSIDE_LUA_FRAME), {
      state: 'CFUNC',
      line: 0,
      fiber: '',
    });
    return { row: this.outsideRow, held: false };
  }

  /** False if the definition makes no sense, or its number is taken. */
  define(kind: string, id: string, text: string): boolean {
    if (kind === 'chunk') return add(this.chunks, id, describeChunk(unescapeBytes(text)));
    if (kind === 'stack') {
      const place = this.version > 1 && this.parse(`C ${text}`);
      return place ? add(this.rowsOfStacks, id, place.row) : false;
    }
    if (kind === 'fiber') return add(this.fibers, id, maskFiberName(unescapeText(text)));
    const allocation = kind === 'marker' && ALLOCATION_MARKERS.get(text);
    if (allocation) return add(this.allocations, id, allocation);
    const [, chunkId, first, line = 0] = (kind === 'function' && FUNCTION.exec(text)) || [];
    const chunk = this.chunks.get(chunkId ?? '');
    const frame =
      kind === 'function'
        ? chunk && STANDARD_NAMING.lua(chunk, Number(first), Number(first))
        : kind === 'native'
          ? this.natives.frameAt(text)
          : { kind: NAMED_KINDS[kind], name: unescapeText(text) };
    if (!frame?.name || id === LEFT_OUT_ID) return false;
    return add(this.defined, id, {
      index: this.frames.intern(frame),
      line: frame.kind === 'lua' ? Number(line) : 0,
    });
  }

  rowOfStack(id: string): number | undefined {
    return this.rowsOfStacks.get(id);
  }

  withLeaf(row: number, leaf: Frame): number {
    return this.rows.rowLike(row, (stack) => this.extend(stack, leaf));
  }

  /** Whether a row's stack ends in a marker such as `[blocked]`. */
  isOffCpu(row: number): boolean {
    return this.rowsOffCpu.has(row);
  }

  /** The frame that has a number, and the line that it runs. */
  frameOf(id: string): [Frame, number] | undefined {
    const known = this.defined.get(id);
    return known && [this.frames.frames[known.index], known.line ?? 0];
  }

  /** Undefined if the text makes no sense. */
  placeOf(text: string): Place | undefined {
    let place = this.cache.get(text);
    if (place) return place;
    place = text === 'O' ? this.outside : this.parse(text);
    if (!place) return undefined;
    if (this.cachedLength > MOST_CACHED_LENGTH) {
      this.cache.clear();
      this.cachedLength = 0;
    }
    // A key that is a slice would keep its whole piece of the input in memory.
    this.cache.set(structuredClone(text), place);
    this.cachedLength += text.length;
    return place;
  }

  private parse(text: string): Place | undefined {
    const fields = (this.version === 1 ? PLACE_IN_VERSION_1 : PLACE).exec(text)?.groups ?? {};
    const [meaning, fiber] = [STATES.get(fields.letter), this.fibers.get(fields.fiber)];
    if (!meaning || fiber === undefined) return undefined;
    const ids = fields.frames.split(' ', MOST_FRAMES_IN_SAMPLE + 1);
    if (ids.length > MOST_FRAMES_IN_SAMPLE) return undefined;
    const isKnown = (id: string): boolean => this.defined.has(id) || this.allocations.has(id);
    if (!ids.every((id) => id === LEFT_OUT_ID || isKnown(id))) return undefined;

    const leftOut = (): DefinedFrame => ({
      index: this.frames.intern({ kind: 'vm', name: LEFT_OUT }),
    });
    const allocation = ids.map((id) => this.allocations.get(id)).find(Boolean);
    const locations = ids
      .filter((id) => !this.allocations.has(id))
      .reverse()
      .map((id) => this.defined.get(id) ?? leftOut());
    if (locations.length === 0) return undefined;
    const frames = locations.map(({ index }) => this.frames.frames[index]);
    const innermost = frames.findLastIndex(({ kind }) => kind === 'lua');
    // Version 1 has a line for the innermost function alone.
    const line = Number(fields.line ?? locations[innermost]?.line ?? 0);
    const request = frames.findLast(({ kind }) => kind === 'group')?.name;
    let stack = locations.reduce(
      (parent, location, at) =>
        this.stacks.child(parent, location.index, at === innermost ? line : location.line),
      NO_STACK,
    );
    if (this.version === 1 && meaning.leafInVersion1)
      stack = this.extend(stack, meaning.leafInVersion1);
    const labels = { state: meaning.state, line, fiber, request, allocation };
    const row = this.rows.row(stack, labels);
    if (isOffCpu({ stack: frames })) this.rowsOffCpu.add(row);
    return { row, fiber, held: fields.held === '1' };
  }

  private extend(stack: number, frame: Frame): number {
    return this.stacks.child(stack, this.frames.intern(frame));
  }
}

function add<Value>(definitions: Map<string, Value>, id: string, value: Value): boolean {
  if (definitions.has(id)) return false;
  definitions.set(id, value);
  return true;
}
