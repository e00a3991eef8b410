import type { Store } from '../state/store';
import { html } from './dom';

const KEY_STEP = 40;
const STEPS: Readonly<Record<string, number>> = { ArrowLeft: KEY_STEP, ArrowRight: -KEY_STEP };

/** The edge of the sidebar, which widens it when it is dragged. The style sheet limits the width. */
export function divider(store: Store, sidebar: HTMLElement): HTMLElement {
  const element = html('div', {
    class: 'divider',
    role: 'separator',
    tabindex: 0,
    'aria-orientation': 'vertical',
    'aria-label': "The table's width",
    title: 'Drag to widen the table',
  });
  const showWidth = (pixels: number): void =>
    sidebar.style.setProperty('--width', pixels > 0 ? `${pixels}px` : '');
  const keepWidth = (): void => store.update({ width: String(sidebar.offsetWidth) });

  element.addEventListener('pointerdown', (down) => {
    const width = sidebar.offsetWidth;
    down.preventDefault();
    element.setPointerCapture(down.pointerId);
    element.onpointermove = ({ clientX }) => showWidth(Math.max(1, width + down.clientX - clientX));
  });
  element.addEventListener('lostpointercapture', () => {
    element.onpointermove = null;
    keepWidth();
  });
  element.addEventListener('keydown', ({ key }) => {
    if (!STEPS[key]) return;
    showWidth(sidebar.offsetWidth + STEPS[key]);
    keepWidth();
  });
  store.subscribe(() => {
    showWidth(Number(store.view.width));
    if (store.view.width) element.setAttribute('aria-valuenow', store.view.width);
  });
  return element;
}
