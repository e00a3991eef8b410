import { formatShare } from '@ljprof/base';
import { type Frame, interpretedFunctions, type StateSplit, stateSplitOf } from '@ljprof/profile';
import { amountText, explanationOf } from '@ljprof/views';
import type { Store } from '../state/store';
import { html } from '../widgets/dom';
import { prose } from '../widgets/prose';

const LABELS: readonly [keyof StateSplit, string][] = [
  ['interpreted', 'Interpreted'],
  ['compiled', 'Compiled'],
  ['c', 'In C'],
  ['collector', 'In the collector'],
  ['compiler', 'In the compiler'],
];

/** How a Lua function's time divides, without that of the Lua that it calls, and why it is not compiled. */
export function jitCard({ graph, shown }: Store, frame: Frame): HTMLElement | undefined {
  const split = !graph.before && graph.metric === 'samples' && stateSplitOf(shown, frame);
  if (!split || LABELS.every(([part]) => split[part] === 0)) return undefined;
  const facts = LABELS.filter(([part]) => part !== 'compiler' || split[part] > 0).flatMap(
    ([part, label]) => [
      html('dt', {}, label),
      html(
        'dd',
        {},
        `${amountText(graph, split[part])}, ${formatShare(split[part], graph.after.sum)}`,
      ),
    ],
  );
  const explanations = interpretedFunctions(shown).flatMap((each) =>
    each.blocker && each.frame.name === frame.name
      ? html('p', { class: 'blocker' }, ...prose(`Not compiled: ${explanationOf(each.blocker)}`))
      : [],
  );
  return html('div', { class: 'card jit' }, html('dl', {}, ...facts), ...explanations);
}
