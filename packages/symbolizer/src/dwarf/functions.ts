import { checkLimit, LIMITS } from '../bytes/limits';
import { RangeIndex } from '../bytes/range-index';
import { skipEntry } from './abbreviations';
import { Tag } from './constants';

import { forEachRange } from './ranges';
import type { Unit } from './unit';

const NONE = -1;

/**
 * The functions of a unit and the calls that were inlined into them, as a tree of scopes. A call's
 * ranges are read only when an address lands in its caller.
 */
export class FunctionIndex {
  /** An assembler writes an entry for each alias of a function. LLVM takes the last too. */
  private readonly functions = new RangeIndex('last added');
  private readonly functionsByCall = new RangeIndex();
  private readonly functionScopes: number[] = [];
  // By scope: its entry in `.debug_info`, the last call in it, and the call before it in its caller.
  private readonly offsets: number[] = [];
  private readonly lastCall: number[] = [];
  private readonly previousCall: number[] = [];
  private readonly callsByScope = new Map<number, RangeIndex>();

  /** Every entry is passed, since a function may lie within a namespace, a class or a function. */
  constructor(private readonly unit: Unit) {
    const { abbreviations, encoding } = unit;
    const cursor = unit.cursorAt(unit.rootOffset);
    /** For each open entry, the scope that holds it. */
    const outerScopes: number[] = [];
    let scope = NONE;
    do {
      const { offset } = cursor;
      const code = cursor.uleb();
      if (code === 0) {
        scope = outerScopes.pop() ?? NONE;
        continue;
      }
      const abbreviation = abbreviations.get(code);
      skipEntry(cursor, abbreviation, encoding);
      const { tag, hasCode, hasChildren } = abbreviation;
      let inner = scope;
      if (tag === Tag.subprogram) inner = hasCode ? this.addFunction(offset) : NONE;
      else if (tag === Tag.inlinedSubroutine && scope !== NONE) inner = this.addCall(offset, scope);
      if (!hasChildren) continue;
      checkLimit(LIMITS.nesting, outerScopes.push(scope));
      scope = inner;
    } while (outerScopes.length > 0 && cursor.remaining > 0);
    if (encoding.version === 2) this.indexColdCalls();
  }

  /** The offsets of the entries that hold an address: inlined calls, and last their function. */
  chainAt(address: number): number[] {
    const chain: number[] = [];
    let scope = this.functionsByCall.find(address) ?? this.functions.find(address);
    for (; scope !== undefined; scope = this.callsIn(scope).find(address)) {
      chain.push(this.offsets[scope]);
    }
    return chain.reverse();
  }

  private addScope(offset: number, previousCall: number): number {
    this.lastCall.push(NONE);
    this.previousCall.push(previousCall);
    checkLimit(LIMITS.scopes, this.offsets.push(offset));
    return this.offsets.length - 1;
  }

  private addFunction(offset: number): number {
    const scope = this.addScope(offset, NONE);
    this.functionScopes.push(scope);
    this.addRanges(scope, this.functions, scope);
    return scope;
  }

  private addCall(offset: number, caller: number): number {
    return (this.lastCall[caller] = this.addScope(offset, this.lastCall[caller]));
  }

  /** Strict DWARF 2 gives a function one range, though the calls in its cold part are its own. */
  private indexColdCalls(): void {
    for (const scope of this.functionScopes) {
      for (let call = this.lastCall[scope]; call !== NONE; call = this.previousCall[call]) {
        this.addRanges(call, this.functionsByCall, scope);
      }
    }
  }

  private callsIn(scope: number): RangeIndex {
    let calls = this.callsByScope.get(scope);
    if (calls) return calls;
    this.callsByScope.set(scope, (calls = new RangeIndex()));
    for (let call = this.lastCall[scope]; call !== NONE; call = this.previousCall[call]) {
      this.addRanges(call, calls, call);
    }
    return calls;
  }

  private addRanges(scope: number, index: RangeIndex, value: number): void {
    const entry = this.unit.entryAt(this.offsets[scope]);
    forEachRange(this.unit, entry, (start, end) => index.add(start, end, value));
  }
}
