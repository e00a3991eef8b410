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
  /** Strict DWARF 2 gives a scope one range, which need not hold its calls, so all are indexed. */
  private readonly allCalls?: RangeIndex;
  // By scope: its entry's offset, its caller, the last call in it, and the call before it.
  private readonly offsets: number[] = [];
  private readonly callers: number[] = [];
  private readonly lastCall: number[] = [];
  private readonly previousCall: number[] = [];
  private readonly callsByScope = new Map<number, RangeIndex>();

  constructor(private readonly unit: Unit) {
    this.findScopes();
    if (unit.encoding.version === 2) this.allCalls = new RangeIndex('last added');
    this.callers.forEach((caller, scope) => {
      const index = caller === NONE ? this.functions : this.allCalls;
      if (index) this.addRanges(scope, index);
    });
  }

  /** The offsets of the entries that hold an address: inlined calls, and last their function. */
  chainAt(address: number): number[] {
    let innermost = this.allCalls?.find(address) ?? this.functions.find(address);
    if (innermost === undefined) return [];
    for (let call; (call = this.callsIn(innermost).find(address)) !== undefined;) innermost = call;
    const chain: number[] = [];
    for (let scope = innermost; scope !== NONE; scope = this.callers[scope])
      chain.push(this.offsets[scope]);
    return chain;
  }

  /** Every entry is passed, since a function may lie within a namespace, a class or a function. */
  private findScopes(): void {
    const { abbreviations, encoding, rootOffset } = this.unit;
    const cursor = this.unit.cursorAt(rootOffset);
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
      if (tag === Tag.subprogram) inner = hasCode ? this.addScope(offset, NONE) : NONE;
      else if (tag === Tag.inlinedSubroutine && scope !== NONE)
        inner = this.addScope(offset, scope);
      if (!hasChildren) continue;
      checkLimit(LIMITS.nesting, outerScopes.push(scope));
      scope = inner;
    } while (outerScopes.length > 0 && cursor.remaining > 0);
  }

  private addScope(offset: number, caller: number): number {
    const scope = this.offsets.length;
    checkLimit(LIMITS.scopes, this.offsets.push(offset));
    this.callers.push(caller);
    this.lastCall.push(NONE);
    this.previousCall.push(caller === NONE ? NONE : this.lastCall[caller]);
    if (caller !== NONE) this.lastCall[caller] = scope;
    return scope;
  }

  private callsIn(scope: number): RangeIndex {
    let calls = this.callsByScope.get(scope);
    if (calls) return calls;
    calls = new RangeIndex();
    for (let call = this.lastCall[scope]; call !== NONE; call = this.previousCall[call]) {
      this.addRanges(call, calls);
    }
    this.callsByScope.set(scope, calls);
    return calls;
  }

  private addRanges(scope: number, index: RangeIndex): void {
    const entry = this.unit.entryAt(this.offsets[scope]);
    forEachRange(this.unit, entry, (start, end) => index.add(start, end, scope));
  }
}
