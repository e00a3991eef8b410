import { PairIndex } from '@ljprof/base';
import { type FunctionStacks, mergeByFunction } from '../../analysis/tree/function-stacks';
import { totalsOf } from '../../analysis/tree/call-tree';
import { groupFunctions } from '../../model/functions';
import { valuesOf } from '../../model/metrics';
import type { Frame, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';

/** A profile's stacks by function, with the samples whose callers were recorded. */
export interface WitnessTree extends FunctionStacks {
  readonly functions: readonly Frame[];
  /** The recorded samples in or under each node. */
  readonly seen: Float64Array;
  /** One of the stacks that became each node. */
  readonly stackOfNode: Int32Array;
  /** The innermost Lua function's node, from each node outwards; or `NO_STACK`. */
  readonly innermostLua: Int32Array;
  /** A number for each node's chain of Lua functions, higher than its caller's; `NO_STACK` for none. */
  readonly luaChain: Int32Array;
}

/** How many witnesses of some code show each node as its caller. `NO_STACK` is for those that show none. */
export type Witnesses = Map<number, number>;

/** What is known of the code that a sample without callers ran. */
export interface Lead {
  /** The same object for all the samples of that code. */
  readonly witnesses: Witnesses;
  /** The ancestor of the sample's stack that a caller takes the place of; `NO_STACK` if it adds nothing. */
  replaced(caller: number): number;
}

export function witnessTreeOf(profile: Profile): WitnessTree {
  const functions = groupFunctions(profile.frames);
  const nodes = mergeByFunction(profile.stacks, functions);
  const { stack, callers } = profile.rows;
  const self = new Float64Array(nodes.parent.length);
  valuesOf(profile).forEach((samples, row) => {
    if (callers?.[row] === 'recorded') self[nodes.nodeOfStack[stack[row]]] += samples;
  });
  const stackOfNode = new Int32Array(nodes.parent.length);
  nodes.nodeOfStack.forEach((node, each) => (stackOfNode[node] = each));
  return {
    ...nodes,
    functions: functions.frames,
    seen: totalsOf(nodes.parent, self),
    stackOfNode,
    ...luaChainsOf(nodes, functions.frames),
  };
}

function luaChainsOf(
  { parent, frame }: FunctionStacks,
  functions: readonly Frame[],
): Pick<WitnessTree, 'innermostLua' | 'luaChain'> {
  const chains = new PairIndex();
  const innermostLua = new Int32Array(parent.length);
  const luaChain = new Int32Array(parent.length);
  for (let node = 0; node < parent.length; node++) {
    const isLua = functions[frame[node]].kind === 'lua';
    const outerChain = at(luaChain, parent[node]);
    innermostLua[node] = isLua ? node : at(innermostLua, parent[node]);
    luaChain[node] = isLua ? chains.intern(outerChain, frame[node]) : outerChain;
  }
  return { innermostLua, luaChain };
}

/** A node's cell in a column of indices. `NO_STACK` has itself. */
export function at(column: Int32Array, node: number): number {
  return node === NO_STACK ? NO_STACK : column[node];
}

export function addWitnesses(witnesses: Witnesses, caller: number, count: number): void {
  witnesses.set(caller, (witnesses.get(caller) ?? 0) + count);
}
