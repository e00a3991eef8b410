import { floorIndex } from '@ljprof/base';
import { NO_STACK } from '../../model/stack-builder';
import { at, type Witnesses, type WitnessTree } from './witnesses';

/** For the samples that are given to no caller. */
export const NOBODY = -2;

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** One chain of Lua functions. Witnesses agree on it even if C entered it in different ways. */
interface Branch {
  /** A node that ends the chain. */
  readonly node: number;
  /** The callers that have this very chain, with their witnesses. */
  readonly own: [caller: number, witnesses: number][];
  readonly children: Branch[];
  /** With those of its children. */
  witnesses: number;
}

const ownWitnesses = ({ own }: Branch): number => own.reduce((sum, [, count]) => sum + count, 0);

/** The tree of the chains that witnesses show. Its root is the empty chain. */
function branchesOf(witnesses: Witnesses, { parent, innermostLua, luaChain }: WitnessTree): Branch {
  const newBranch = (node: number): Branch => ({ node, own: [], children: [], witnesses: 0 });
  const root = newBranch(NO_STACK);
  const branches = new Map([[NO_STACK, root]]);
  for (const [caller, count] of witnesses) {
    if (count === 0) continue;
    let child: Branch | undefined;
    for (let node = at(innermostLua, caller); ; node = at(innermostLua, parent[node])) {
      const known = branches.get(at(luaChain, node));
      const branch = known ?? newBranch(node);
      if (child) branch.children.push(child);
      else branch.own.push([caller, count]);
      if (known) break;
      branches.set(luaChain[node], (child = branch));
    }
  }
  for (const [, branch] of [...branches].sort(([a], [b]) => b - a)) {
    const inner = branch.children.reduce((sum, child) => sum + child.witnesses, 0);
    branch.witnesses = ownWitnesses(branch) + inner;
  }
  return root;
}

/**
 * Shares the samples of one piece of code among its callers, in proportion to their witnesses. But
 * one sighting may be chance, so a caller's first witness speaks for at most `mostForOne` samples.
 * What that holds back goes to the outer callers that more witnesses agree on, or else to `NOBODY`.
 */
export class Allotment {
  /** In depth-first order, so that rounding costs a whole subtree no more than it costs one caller. */
  private readonly callers: number[] = [];
  /** Where each caller's part ends, from 0 to 1. */
  private readonly ends: number[] = [];
  private offset = 0.5;

  constructor(witnesses: Witnesses, tree: WitnessTree, samples: number, mostForOne: number) {
    const root = branchesOf(witnesses, tree);
    const first = Math.min(1, (mostForOne * root.witnesses) / samples);
    const partFor = (count: number): number => (count - 1 + first) / root.witnesses;
    const pending = [root];
    for (let branch = pending.pop(); branch; branch = pending.pop()) {
      const own = ownWitnesses(branch);
      for (const [caller, count] of branch.own) this.addPart(caller, (partFor(own) * count) / own);
      const ways = branch.children.length + Math.sign(own);
      const heldBack = ((ways - 1) * (1 - first)) / root.witnesses;
      if (heldBack > 0 && branch !== root) this.addPart(branch.node, heldBack);
      for (const child of branch.children) pending.push(child);
    }
    this.callers.push(NOBODY);
    this.ends.push(Infinity);
  }

  /** Whole numbers that add up to `samples`. Each call rounds another way, so that many small rows come out right together. */
  share(samples: number): Map<number, number> {
    const shares = new Map<number, number>();
    for (let given = 0; given < samples;) {
      const part = floorIndex(this.ends, (given + this.offset) / samples) + 1;
      const upTo = Math.ceil(this.ends[part] * samples - this.offset);
      const count = Math.min(samples, Math.max(given + 1, upTo)) - given;
      shares.set(this.callers[part], (shares.get(this.callers[part]) ?? 0) + count);
      given += count;
    }
    this.offset = (this.offset + GOLDEN_RATIO) % 1;
    return shares;
  }

  private addPart(caller: number, part: number): void {
    this.callers.push(caller);
    this.ends.push((this.ends.at(-1) ?? 0) + part);
  }
}
