import type { Frame } from '@ljprof/profile';
import type { Store } from '../state/store';

/**
 * Chooses a function for a click on `control`, and scrolls its source and details into the window.
 * Where both cannot be seen, the pane that is nearer to the control wins.
 */
export function showChoice(store: Store, control: Element, frame: Frame, suspect?: Frame): void {
  const panes = control.closest('aside') ? ['.source', '.details'] : ['.details', '.source'];
  store.choose(frame, suspect);
  // The lists first see to their own rows.
  queueMicrotask(() => {
    for (const pane of panes) document.querySelector(pane)?.scrollIntoView({ block: 'nearest' });
  });
}
