// A sample in the collector or the compiler has a native stack and no more. Its witnesses are the
// recorded samples whose native frames begin as its own do, for as far as any does.
import { NOT_FOUND, PairIndex } from '@ljprof/base';
import { CALLERS_UNKNOWN_FRAME, isFrame, UNKNOWN_FRAME } from '../../model/known-frames';
import type { Frame, StackTable } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';
import { addWitnesses, at, type Lead, type Witnesses, type WitnessTree } from './witnesses';

/** For each function, the one that a native stack shows in its place: a builtin is there as C. */
function hostFunctionsOf(functions: readonly Frame[]): Int32Array {
  const natives = new Map<string, number>();
  functions.forEach(({ kind, name }, index) => kind === 'native' && natives.set(name, index));
  return Int32Array.from(functions, (frame, index) => {
    const { kind, name } = frame;
    if (kind === 'builtin') return natives.get(`lj_cf_${name.replaceAll('.', '_')}`) ?? NOT_FOUND;
    const isHost = kind === 'native' || (kind === 'vm' && !isFrame(frame, CALLERS_UNKNOWN_FRAME));
    return isHost ? index : NOT_FOUND;
  });
}

/** Two samples in `[jit code]`, or in `[unknown]`, need not be in the same code. */
function isNamed({ kind, name }: Frame): boolean {
  return kind === 'native' && name !== UNKNOWN_FRAME.name;
}

export class HostLeads {
  /** A path is the native frames of a stack, without the Lua frames between them. */
  private readonly pathOfNode: Int32Array;
  /** The nodes that end each path with a native frame, and have witnesses. */
  private readonly firstNode: Int32Array;
  private readonly nextNode: Int32Array;
  private readonly ofPath = new Map<number, Witnesses>();

  constructor(
    private readonly tree: WitnessTree,
    private readonly stacks: StackTable,
  ) {
    const { parent, frame, functions, seen } = tree;
    const hostFunction = hostFunctionsOf(functions);
    const paths = new PairIndex();
    this.pathOfNode = new Int32Array(parent.length);
    this.firstNode = new Int32Array(parent.length).fill(NO_STACK);
    this.nextNode = new Int32Array(parent.length);
    for (let node = 0; node < parent.length; node++) {
      const outerPath = at(this.pathOfNode, parent[node]);
      const host = hostFunction[frame[node]];
      const path = host === NOT_FOUND ? outerPath : paths.intern(outerPath, host);
      this.pathOfNode[node] = path;
      if (host === NOT_FOUND || seen[node] === 0 || !isNamed(functions[host])) continue;
      this.nextNode[node] = this.firstNode[path];
      this.firstNode[path] = node;
    }
  }

  of(stack: number): Lead | undefined {
    const { parent } = this.stacks;
    const shared = this.sharedPart(stack);
    if (shared === NO_STACK) return undefined;
    return {
      witnesses: this.witnessesOf(this.pathOf(shared)),
      replaced: (caller) => {
        let outer = shared;
        while (this.pathOf(outer) !== at(this.pathOfNode, caller)) outer = parent[outer];
        return outer;
      },
    };
  }

  private pathOf(stack: number): number {
    return at(this.pathOfNode, at(this.tree.nodeOfStack, stack));
  }

  /** The longest start of a stack that has witnesses. It leaves out the leaf, and a finalizer's Lua frames. */
  private sharedPart(stack: number): number {
    const { parent } = this.stacks;
    let shared = parent[stack];
    for (let outer = shared; outer !== NO_STACK; outer = parent[outer]) {
      if (this.pathOf(outer) === this.pathOf(parent[outer])) shared = parent[outer];
    }
    while (shared !== NO_STACK && this.firstNode[this.pathOf(shared)] === NO_STACK) {
      shared = parent[shared];
    }
    return shared;
  }

  private witnessesOf(path: number): Witnesses {
    let witnesses = this.ofPath.get(path);
    if (witnesses) return witnesses;
    this.ofPath.set(path, (witnesses = new Map()));
    for (let node = this.firstNode[path]; node !== NO_STACK; node = this.nextNode[node]) {
      addWitnesses(witnesses, this.tree.innermostLua[node], this.tree.seen[node]);
    }
    return witnesses;
  }
}
