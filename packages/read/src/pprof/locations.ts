import { ensurePrintable, printable } from '@ljprof/base';
import { type Frame, luaFrameName, NO_STACK, StackBuilder, UNKNOWN_FRAME } from '@ljprof/profile';
import type { Function as PprofFunction, Location, Mapping } from 'pprof-format';
import { ownFrame } from '../folded/names';
import type { Id, PprofMessage } from './message';

const MOST_STACKS = 5_000_000;
/** A location may stand for many inlined frames, so a small file could otherwise take hours. */
const MOST_FRAMES_IN_SAMPLES = 200_000_000;
const LAST_LINE = 2 ** 31 - 1;

const lineOf = (line: Id): number => (line > 0 && line <= LAST_LINE ? Number(line) : 0);

/** Turns the locations of a pprof file's samples into stacks. */
export class Locations {
  readonly frames: Frame[] = [UNKNOWN_FRAME];
  readonly stacks = new StackBuilder();
  private readonly locations: Map<string, Location>;
  private readonly functions: Map<string, PprofFunction>;
  private readonly mappings: Map<string, Mapping>;
  /** By a location's id: the frame and the line of each of its functions, outermost first. */
  private readonly resolved = new Map<Id, (readonly [frame: number, line: number])[]>();
  private readonly frameOfFunction = new Map<string, number>();
  private framesInSamples = 0;

  constructor(private readonly message: PprofMessage) {
    this.locations = this.byId(message.tables.location);
    this.functions = this.byId(message.tables.function);
    this.mappings = this.byId(message.tables.mapping);
  }

  /** `ids` are innermost first. */
  stackOf(ids: readonly Id[]): number {
    let stack = NO_STACK;
    for (const id of ids.toReversed()) {
      const run = this.resolved.get(id) ?? this.resolve(id);
      for (const [frame, line] of run) stack = this.stacks.child(stack, frame, line);
      this.message.limit(
        (this.framesInSamples += run.length),
        MOST_FRAMES_IN_SAMPLES,
        'frames in its samples',
      );
      this.message.limit(this.stacks.size, MOST_STACKS, 'distinct stacks');
    }
    return stack === NO_STACK ? this.stacks.child(NO_STACK, 0) : stack;
  }

  private byId<Entry extends { id: Id }>(entries: readonly Entry[]): Map<string, Entry> {
    const map = new Map(entries.map((entry) => [String(entry.id), entry]));
    if (map.size === entries.length) return map;
    throw this.message.damaged(
      'two of its records have one id; if several profiles were joined, give each as a file of its own',
    );
  }

  private resolve(id: Id): (readonly [number, number])[] {
    const location = this.locations.get(String(id)) ?? this.message.missing('location');
    const run = location.line.toReversed().map(({ functionId, line }, depth) => {
      const key = `${functionId} ${depth > 0}`;
      const index =
        this.frameOfFunction.get(key) ??
        this.frames.push(this.functionFrame(functionId, depth > 0)) - 1;
      this.frameOfFunction.set(key, index);
      // ljprof writes a frame's own line where it does not know the one that ran.
      const isOwnLine = lineOf(line) === this.frames[index].line;
      return [index, isOwnLine ? 0 : lineOf(line)] as const;
    });
    if (run.length === 0) run.push([this.frames.push(this.addressFrame(location)) - 1, 0]);
    this.resolved.set(id, run);
    return run;
  }

  private functionFrame(id: Id, isInlined: boolean): Frame {
    const { message } = this;
    const entry = this.functions.get(String(id)) ?? message.missing('function');
    const [symbol, file] = [entry.systemName, entry.filename].map((index) =>
      ensurePrintable(message.text(index)),
    );
    const name = ensurePrintable(message.text(entry.name)) || symbol || UNKNOWN_FRAME.name;
    const functionLine = lineOf(entry.startLine);
    const own = ownFrame(name);
    if (!file) return own;
    if (own.kind === 'lua' || own.kind === 'trace') return { ...own, file, functionLine };
    if (file.endsWith('.lua')) {
      const frame = {
        kind: 'lua',
        functionName: name,
        file,
        line: functionLine,
        functionLine,
      } as const;
      return { ...frame, name: luaFrameName(frame) };
    }
    return {
      kind: 'native',
      name,
      file,
      ...(functionLine > 0 && { line: functionLine, functionLine }),
      ...(symbol && symbol !== name && { symbol }),
      ...(isInlined && { inlined: true }),
    };
  }

  /** A location that was never symbolized is named by its place in its file, which is the same in every run. */
  private addressFrame({ address, mappingId }: Location): Frame {
    const mapping = this.mappings.get(String(mappingId));
    const module = mapping && printable(this.message.text(mapping.filename).replace(/^.*\//s, ''));
    if (!mapping || !module) return { kind: 'native', name: `0x${address.toString(16)}` };
    const offset = BigInt.asUintN(
      64,
      BigInt(address) - BigInt(mapping.memoryStart) + BigInt(mapping.fileOffset),
    );
    return { kind: 'native', name: `${module}+0x${offset.toString(16)}`, module };
  }
}
