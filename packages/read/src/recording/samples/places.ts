import { maskFiberName, type VmState } from '@ljprof/base';
import { type Chunk, describeChunk, STANDARD_NAMING } from '@ljprof/dump';
import {
  type Frame,
  FrameTable,
  LEFT_OUT,
  NO_STACK,
  OUTSIDE_LUA_FRAME,
  RowBuilder,
  StackBuilder,
} from '@ljprof/profile';
import { unescapeBytes, unescapeText } from '../escapes';
import { MOST_FRAMES_IN_SAMPLE } from '../limits';

/** jit.profile does not tell the compiler's phases apart, nor the interpreter's. */
const STATES: ReadonlyMap<string, { readonly state: VmState; readonly leaf?: Frame }> = new Map([
  ['N', { state: 'TRACE' }],
  ['I', { state: 'LFUNC' }],
  ['C', { state: 'CFUNC' }],
  ['G', { state: 'GC', leaf: { kind: 'vm', name: '[gc]' } }],
  ['J', { state: 'RECORD', leaf: { kind: 'vm', name: '[jit compiler]' } }],
]);

const LEFT_OUT_ID = '0';
const NO_FIBER_ID = '0';
const PLACE = /^([A-Z]) (\d+) ([01]) (\d{1,9}) (.+)$/;
const FUNCTION = /^(\d+) (\d{1,9})$/;
const MOST_CACHED_LENGTH = 8 * 2 ** 20;

/** Where a sample was taken. */
export interface Place {
  readonly row: number;
  /** Undefined outside Lua. */
  readonly fiber?: string;
  readonly held: boolean;
}

/** Takes the definitions of a samples file, and turns the end of each sample's line into a row. */
export class Places {
  readonly frames = new FrameTable();
  readonly stacks = new StackBuilder();
  readonly rows = new RowBuilder(['samples']);
  private readonly chunks = new Map<string, Chunk>();
  private readonly frameIndices = new Map<string, number>();
  private readonly fibers = new Map([[NO_FIBER_ID, '']]);
  private readonly cache = new Map<string, Place>();
  private cachedLength = 0;
  private outsideRow?: number;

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
    if (kind === 'fiber') return add(this.fibers, id, maskFiberName(unescapeText(text)));
    const frame: Frame | undefined =
      kind === 'builtin' ? { kind, name: unescapeText(text) } : this.luaFrame(text);
    if (!frame?.name || id === LEFT_OUT_ID) return false;
    return add(this.frameIndices, id, this.frames.intern(frame));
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

  private luaFrame(text: string): Frame | undefined {
    const [, chunkId, line] = FUNCTION.exec(text) ?? [];
    const chunk = this.chunks.get(chunkId);
    return chunk && STANDARD_NAMING.lua(chunk, Number(line), Number(line));
  }

  private parse(text: string): Place | undefined {
    const [, letter, fiberId, held, line, list] = PLACE.exec(text) ?? [];
    const [meaning, fiber] = [STATES.get(letter), this.fibers.get(fiberId)];
    if (!meaning || fiber === undefined) return undefined;
    const ids = list.split(' ', MOST_FRAMES_IN_SAMPLE + 1);
    if (ids.length > MOST_FRAMES_IN_SAMPLE) return undefined;
    if (!ids.every((id) => id === LEFT_OUT_ID || this.frameIndices.has(id))) return undefined;

    let stack = NO_STACK;
    for (const id of ids.reverse()) {
      const frame = this.frameIndices.get(id) ?? this.frames.intern({ kind: 'vm', name: LEFT_OUT });
      stack = this.stacks.child(stack, frame);
    }
    if (meaning.leaf) stack = this.extend(stack, meaning.leaf);
    const row = this.rows.row(stack, { state: meaning.state, line: Number(line), fiber });
    return { row, fiber, held: held === '1' };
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
