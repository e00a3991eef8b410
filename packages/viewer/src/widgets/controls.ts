import type { Store } from '../state/store';
import type { View } from '../state/view';
import { button, html } from './dom';

type Options<Field extends keyof View> = readonly (readonly [value: View[Field], label: string])[];

/** A row of buttons that sets one field of the view. */
export function segments<Field extends keyof View>(
  store: Store,
  field: Field,
  label: string,
  options: Options<Field>,
): HTMLElement {
  const buttons = options.map(([value, text]) => {
    const element = button({}, () => store.update({ [field]: value }), text);
    store.subscribe(() => element.setAttribute('aria-pressed', `${store.view[field] === value}`));
    return element;
  });
  return html('div', { class: 'segments', role: 'group', 'aria-label': label }, ...buttons);
}

/** A button that turns one field of the view on and off. */
export function toggle<Field extends keyof View>(
  store: Store,
  field: Field,
  [off, on]: readonly View[Field][],
  label: string,
  title: string,
): HTMLElement {
  const isOn = (): boolean => store.view[field] === on;
  const element = button({ title }, () => store.update({ [field]: isOn() ? off : on }), label);
  store.subscribe(() => element.setAttribute('aria-pressed', `${isOn()}`));
  return html('div', { class: 'segments' }, element);
}

/** A menu that sets one field of the view. */
export function menu<Field extends keyof View>(
  store: Store,
  field: Field,
  label: string,
  options: Options<Field>,
): HTMLElement {
  const items = options.map(([value, text]) => html('option', { value }, text));
  const element = html('select', { 'aria-label': label, title: label }, ...items);
  element.addEventListener('change', () => store.update({ [field]: element.value }));
  store.subscribe(() => (element.value = store.view[field]));
  return element;
}
