import { Numbering } from '@ljprof/base';
import { type Frame, NO_STACK, type Profile, StackBuilder } from '@ljprof/profile';
import type { FunctionInput, LineInput, LocationInput, MappingInput } from 'pprof-format';

const MAPPING_ID = 1;
const LAST_ADDRESS = 2n ** 64n - 1n;

/** The strings, functions and locations of one pprof file: only those that its samples use. */
export class PprofSymbols {
  readonly strings = new Numbering<string>();
  readonly functions: FunctionInput[] = [];
  readonly locations: LocationInput[] = [];
  private readonly functionIds = new Map<string, number>();
  /** A location is a run of frames: some inlined ones, innermost first, and the one that holds them. */
  private readonly runs = new StackBuilder();
  private readonly locationIdOfRun: number[] = [];

  constructor(private readonly profile: Profile) {
    this.strings.of('');
  }

  /** One for all the locations so far. It starts at 0, which is the address of Lua code. */
  mapping(): MappingInput {
    const highest = this.locations.reduce(
      (most, { address = 0n }) => (address > most ? BigInt(address) : most),
      0n,
    );
    return {
      id: MAPPING_ID,
      memoryLimit: highest < LAST_ADDRESS ? highest + 1n : highest,
      // These flags stop readers from looking for a binary to take names from.
      hasFunctions: true,
      hasFilenames: true,
      hasLineNumbers: true,
      hasInlineFrames: true,
    };
  }

  /** A stack's locations, innermost first. */
  locationIds(stack: number): number[] {
    const { frames, stacks } = this.profile;
    const ids: number[] = [];
    let run = NO_STACK;
    let runStart = stack;
    for (let at = stack; at !== NO_STACK; at = stacks.parent[at]) {
      run = this.runs.child(run, stacks.frame[at], stacks.line?.[at]);
      if (frames[stacks.frame[at]].inlined && stacks.parent[at] !== NO_STACK) continue;
      ids.push((this.locationIdOfRun[run] ??= this.addLocation(runStart, at)));
      run = NO_STACK;
      runStart = stacks.parent[at];
    }
    return ids;
  }

  /** The location of the frames from stack `inner` out to stack `outer`. */
  private addLocation(inner: number, outer: number): number {
    const { frames, stacks } = this.profile;
    const lines: LineInput[] = [];
    for (let at = inner; at !== stacks.parent[outer]; at = stacks.parent[at]) {
      const frame = frames[stacks.frame[at]];
      lines.push({ functionId: this.functionId(frame), line: stacks.line?.[at] || frame.line });
    }
    return this.locations.push({
      id: this.locations.length + 1,
      mappingId: MAPPING_ID,
      address: frames[stacks.frame[outer]].address,
      line: lines,
    });
  }

  private functionId({ name, symbol = name, file = '', functionLine }: Frame): number {
    const key = [name, symbol, file, functionLine].join('\n');
    const id =
      this.functionIds.get(key) ??
      this.functions.push({
        id: this.functions.length + 1,
        name: this.strings.of(name),
        // pprof takes a name that equals its system name for C++, and cuts out its <...> and (...).
        systemName: symbol === name ? 0 : this.strings.of(symbol),
        filename: this.strings.of(file),
        startLine: functionLine,
      });
    this.functionIds.set(key, id);
    return id;
  }
}
