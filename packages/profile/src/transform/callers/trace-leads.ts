// A sample in a trace names its function. Its witnesses are the recorded samples in or under that function.
import { CALLERS_UNKNOWN_FRAME, isFrame } from '../../model/known-frames';
import type { StackTable } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';
import { addWitnesses, type Lead, type Witnesses, type WitnessTree } from './witnesses';

export class TraceLeads {
  private readonly ofFunction = new Map<number, Witnesses>();

  constructor(
    private readonly tree: WitnessTree,
    private readonly stacks: StackTable,
  ) {
    const { parent, frame, seen } = tree;
    for (let node = 0; node < parent.length; node++) {
      if (this.isUnknown(parent[node])) this.ofFunction.set(frame[node], new Map());
    }
    for (let node = 0; node < parent.length; node++) {
      if (seen[node] > 0) this.addCall(node);
    }
  }

  /** Nothing for a stack that is not a function under `[callers unknown]`. */
  of(stack: number): Lead | undefined {
    const { frame, nodeOfStack, functions } = this.tree;
    const { parent } = this.stacks;
    let called = stack;
    while (parent[called] !== NO_STACK && !this.isUnknown(nodeOfStack[parent[called]])) {
      called = parent[called];
    }
    const calledFunction = frame[nodeOfStack[called]];
    const witnesses = this.ofFunction.get(calledFunction);
    // Without a file, one name may stand for any number of functions.
    const { kind, file } = functions[calledFunction];
    if (parent[called] === NO_STACK || (kind === 'lua' && file === undefined)) return undefined;
    return witnesses?.size ? { witnesses, replaced: () => parent[called] } : undefined;
  }

  private isUnknown(node: number): boolean {
    const { functions, frame } = this.tree;
    return node !== NO_STACK && isFrame(functions[frame[node]], CALLERS_UNKNOWN_FRAME);
  }

  /** A sample in a recursion is a witness once, of the innermost call. */
  private addCall(node: number): void {
    const { parent, frame, seen } = this.tree;
    const witnesses = this.ofFunction.get(frame[node]);
    if (!witnesses) return;
    let outer = witnesses.size > 0 ? parent[node] : NO_STACK;
    while (outer !== NO_STACK && frame[outer] !== frame[node]) outer = parent[outer];
    if (outer !== NO_STACK) addWitnesses(witnesses, parent[outer], -seen[node]);
    addWitnesses(witnesses, parent[node], seen[node]);
  }
}
