import { samplesWithCallers } from '../../analysis/callers';
import { ESTIMATED_CALLERS_FRAME } from '../../model/known-frames';
import { totalOf, valuesOf } from '../../model/metrics';
import type { Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';
import { restack } from '../restack/restack';
import type { Share } from '../restack/restacker';
import { Allotment, NOBODY } from './allotment';
import { HostLeads } from './host-leads';
import { TraceLeads } from './trace-leads';
import { type Lead, type Witnesses, witnessTreeOf } from './witnesses';

/** The share of a profile that a single witness can move to a caller. */
const MOST_FOR_ONE_WITNESS = 0.015;

/**
 * Shares the samples that have no Lua callers among the callers that their witnesses show: the other
 * samples of the same code, which do have a Lua stack. Each such row is marked `estimated`, and has
 * `[estimated callers]` between what is inferred and what was recorded. A sample without witnesses
 * stays as it is, and so do self values and the sum.
 */
export function estimateCallers(profile: Profile): Profile {
  if (samplesWithCallers(profile, 'unknown') === 0) return profile;
  const { rows, stacks } = profile;
  const samples = valuesOf(profile);
  const tree = witnessTreeOf(profile);
  const [traces, hosts] = [new TraceLeads(tree, stacks), new HostLeads(tree, stacks)];

  const leads = new Map<number, Lead>();
  const wanted = new Map<Witnesses, number>();
  rows.stack.forEach((stack, row) => {
    if (rows.callers?.[row] !== 'unknown') return;
    const lead = traces.of(stack) ?? hosts.of(stack);
    if (!lead) return;
    leads.set(row, lead);
    wanted.set(lead.witnesses, (wanted.get(lead.witnesses) ?? 0) + samples[row]);
  });
  const mostForOne = MOST_FOR_ONE_WITNESS * totalOf(profile);
  const allotments = new Map<Witnesses, Allotment>();
  for (const [witnesses, count] of wanted) {
    allotments.set(witnesses, new Allotment(witnesses, tree, count, mostForOne));
  }

  return restack(profile, {
    place(row, make) {
      const stack = rows.stack[row];
      const lead = leads.get(row);
      if (!lead) return make.copy(stack);
      const shares = (allotments.get(lead.witnesses) as Allotment).share(samples[row]);
      return Array.from(shares, ([caller, count]): Share => {
        const replaced = caller === NOBODY ? NO_STACK : lead.replaced(caller);
        if (replaced === NO_STACK) return { stack: make.copy(stack), samples: count };
        const outer = caller === NO_STACK ? NO_STACK : make.copy(tree.stackOfNode[caller]);
        const mark = make.child(outer, make.frame(ESTIMATED_CALLERS_FRAME));
        const inner = make.copy(stack, mark, replaced);
        return { stack: inner, samples: count, labels: { callers: 'estimated' } };
      });
    },
  });
}
