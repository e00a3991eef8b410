import { checkLimit } from '../bytes/limits';
import { RangeIndex } from '../bytes/range-index';
import { RecentCache } from '../bytes/recent-cache';
import { skipEntry } from './abbreviations';
import { Tag } from './constants';
import { Entry } from './entry';
import { forEachRange } from './ranges';
import type { Unit } from './unit';

/** A function and the calls that were inlined into it. The function itself is call 0. */
interface CallTree {
  /** Of each call's entry, in `.debug_info`. */
  readonly offsets: number[];
  readonly parents: number[];
  /** Triples of a start, an end and a call. Those of a call come after those of its parent. */
  readonly ranges: number[];
}

const CACHED_TREES = 8;
const NOT_OURS = -1;

/** The functions of a unit. Only one that an address lands in has its inlined calls read. */
export class FunctionIndex {
  /** An assembler writes an entry for each alias of a function. LLVM takes the last too. */
  private readonly functions = new RangeIndex('last added');
  /** Strict DWARF 2 gives a function one range, though the calls in its cold part are its children. */
  private readonly functionsByCall = new RangeIndex();
  private readonly trees = new RecentCache(CACHED_TREES, (offset) => this.readTree(offset));

  /** Every entry is passed, since a function may lie within a namespace, a class or a function. */
  constructor(private readonly unit: Unit) {
    const { abbreviations, encoding } = unit;
    const cursor = unit.cursorAt(unit.rootOffset);

    const indexesCalls = encoding.version === 2;
    /** For each open entry, the function that it is or lies within. */
    const owners: number[] = [];
    do {
      const { offset } = cursor;
      const code = cursor.uleb();
      if (code === 0) {
        owners.pop();
        continue;
      }
      const abbreviation = abbreviations.get(code);
      const { tag, hasCode, hasChildren } = abbreviation;
      const owner =
        tag === Tag.subprogram || owners.length === 0 ? offset : owners[owners.length - 1];
      if (hasCode && (tag === Tag.subprogram || (indexesCalls && tag === Tag.inlinedSubroutine))) {
        this.addFunction(new Entry(cursor, abbreviation, encoding), owner);
      } else {
        skipEntry(cursor, abbreviation, encoding);
      }
      if (hasChildren) checkLimit('nesting', owners.push(owner));
    } while (owners.length > 0 && cursor.remaining > 0);
  }

  /** The offsets of the entries that hold an address: inlined calls, and last their function. */
  chainAt(address: number): number[] {
    const offset = this.functionsByCall.find(address) ?? this.functions.find(address);
    if (offset === undefined) return [];
    const { offsets, parents, ranges } = this.trees.get(offset);
    let at = ranges.length - 3;
    while (at >= 0 && !(ranges[at] <= address && address < ranges[at + 1])) at -= 3;
    const chain: number[] = [];
    for (let call = at < 0 ? 0 : ranges[at + 2]; call !== NOT_OURS; call = parents[call]) {
      chain.push(offsets[call]);
    }
    return chain;
  }

  private addFunction(entry: Entry, offset: number): void {
    const index = entry.tag === Tag.subprogram ? this.functions : this.functionsByCall;
    forEachRange(this.unit, entry, (start, end) => index.add(start, end, offset));
  }

  private readTree(functionOffset: number): CallTree {
    const { abbreviations, encoding } = this.unit;
    const tree: CallTree = { offsets: [functionOffset], parents: [NOT_OURS], ranges: [] };
    const cursor = this.unit.cursorAt(functionOffset);
    /** For each open entry, the call that its children belong to. */
    const callers: number[] = [];
    do {
      const { offset } = cursor;
      const code = cursor.uleb();
      if (code === 0) {
        callers.pop();
        continue;
      }
      const abbreviation = abbreviations.get(code);
      let call = callers.length === 0 ? 0 : callers[callers.length - 1];
      if (abbreviation.tag === Tag.subprogram && callers.length > 0) call = NOT_OURS;
      if (abbreviation.tag === Tag.inlinedSubroutine && call !== NOT_OURS) {
        tree.parents.push(call);
        call = tree.offsets.push(offset) - 1;
        forEachRange(this.unit, new Entry(cursor, abbreviation, encoding), (start, end) =>
          checkLimit('ranges', tree.ranges.push(start, end, call) / 3),
        );
      } else {
        skipEntry(cursor, abbreviation, encoding);
      }
      if (abbreviation.hasChildren) callers.push(call);
    } while (callers.length > 0 && cursor.remaining > 0);
    return tree;
  }
}
