import { withRoom } from '@ljprof/base';
import { checkLimit, LIMITS } from '../bytes/limits';
import { RangeIndex } from '../bytes/range-index';
import { type Abbreviation, skipEntry } from './abbreviations';
import { Tag } from './constants';
import { forEachRange } from './ranges';
import type { DwarfUnit } from './unit';

const NONE = -1;

/** The scopes that one is linked to. */
const enum ScopeLink {
  caller,
  lastCall,
  /** In the same caller. */
  previousCall,
  count,
}
const SCOPES_AT_FIRST = 16;

/**
 * The functions of a unit and the calls that were inlined into them, as a tree of scopes. A call's
 * ranges are read only when an address lands in its caller.
 */
export class FunctionIndex {
  /** An assembler writes an entry for each alias of a function. LLVM takes the last too. */
  private readonly functions = new RangeIndex('last added');
  /** Strict DWARF 2 gives a scope one range, which need not hold its calls, so all are indexed. */
  private readonly allCalls?: RangeIndex;
  /** By scope, its entry's offset. */
  private readonly offsets: number[] = [];
  private links = new Int32Array(SCOPES_AT_FIRST * ScopeLink.count);
  private readonly functionScopes: number[] = [];
  private readonly callsByScope = new Map<number, RangeIndex>();
  /** While entries are passed: for each that is open, the scope that its children lie in. */
  private readonly openScopes: number[] = [];

  constructor(private readonly unit: DwarfUnit) {
    this.findScopes();
    for (const scope of this.functionScopes) this.addRanges(scope, this.functions);
    if (unit.encoding.version > 2) return;
    this.allCalls = new RangeIndex('last added');
    for (let scope = 0; scope < this.offsets.length; scope++) {
      if (this.linked(scope, ScopeLink.caller) !== NONE) this.addRanges(scope, this.allCalls);
    }
  }

  /** The offsets of the entries that hold an address: inlined calls, and last their function. */
  chainAt(address: number): number[] {
    let innermost = this.allCalls?.find(address) ?? this.functions.find(address);
    if (innermost === undefined) return [];
    for (let call; (call = this.callsIn(innermost).find(address)) !== undefined;) innermost = call;
    const chain: number[] = [];
    for (let scope = innermost; scope !== NONE; scope = this.linked(scope, ScopeLink.caller))
      chain.push(this.offsets[scope]);
    return chain;
  }

  /** Every entry is passed, since a function may lie within a namespace, a class or a function. */
  private findScopes(): void {
    const { abbreviations, encoding } = this.unit;
    const cursor = this.unit.entries();
    do {
      const { offset } = cursor;
      const code = cursor.uleb();
      if (code === 0) {
        this.openScopes.pop();
      } else {
        const abbreviation = abbreviations.get(code);
        skipEntry(cursor, abbreviation, encoding);
        this.meet(abbreviation, offset);
      }
    } while (this.openScopes.length > 0 && cursor.remaining > 0);
  }

  private meet({ tag, hasCode, hasChildren }: Abbreviation, offset: number): void {
    const { openScopes } = this;
    let scope = openScopes.length === 0 ? NONE : openScopes[openScopes.length - 1];
    if (tag === Tag.subprogram) scope = hasCode ? this.addScope(offset, NONE) : NONE;
    else if (tag === Tag.inlinedSubroutine && scope !== NONE) scope = this.addScope(offset, scope);
    if (hasChildren) checkLimit(LIMITS.nesting, openScopes.push(scope));
  }

  private addScope(offset: number, caller: number): number {
    const scope = this.offsets.length;
    checkLimit(LIMITS.scopes, this.offsets.push(offset));
    const at = scope * ScopeLink.count;
    if (at + ScopeLink.count > this.links.length)
      this.links = withRoom(this.links, at + ScopeLink.count);
    const { links } = this;
    links[at + ScopeLink.caller] = caller;
    links[at + ScopeLink.lastCall] = NONE;
    if (caller === NONE) {
      this.functionScopes.push(scope);
    } else {
      links[at + ScopeLink.previousCall] = links[caller * ScopeLink.count + ScopeLink.lastCall];
      links[caller * ScopeLink.count + ScopeLink.lastCall] = scope;
    }
    return scope;
  }

  private linked(scope: number, link: ScopeLink): number {
    return this.links[scope * ScopeLink.count + link];
  }

  private callsIn(scope: number): RangeIndex {
    let calls = this.callsByScope.get(scope);
    if (calls) return calls;
    calls = new RangeIndex();
    let call = this.linked(scope, ScopeLink.lastCall);
    for (; call !== NONE; call = this.linked(call, ScopeLink.previousCall))
      this.addRanges(call, calls);
    this.callsByScope.set(scope, calls);
    return calls;
  }

  private addRanges(scope: number, index: RangeIndex): void {
    const entry = this.unit.entryAt(this.offsets[scope]);
    forEachRange(this.unit, entry, (start, end) => index.add(start, end, scope));
  }
}
