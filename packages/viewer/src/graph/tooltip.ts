import { factsOf, type FunctionAmounts, type Graph, kindOf, placeOf } from '@ljprof/views';
import { chip, html, setChildren } from '../widgets/dom';

const POINTER_GAP = 14;
const EDGE_GAP = 8;

const element = html('div', { class: 'tooltip', role: 'tooltip', hidden: '' });

/** A function's name, kind, place and figures. One that the graph lacks has no figures. */
export function card(graph: Graph, subject: FunctionAmounts): HTMLElement {
  const { frame } = subject;
  const isThere = subject.total + subject.totalBefore > 0;
  const facts = (isThere ? factsOf(graph, subject) : []).flatMap(([label, text]) => [
    html('dt', {}, label),
    html('dd', {}, text),
  ]);
  const about = [kindOf(frame, graph), placeOf(frame)].filter(Boolean).join(' · ');
  return html(
    'div',
    { class: 'card' },
    html('div', { class: 'card-name' }, frame.name),
    about !== '' &&
      html('div', { class: 'card-about' }, !graph.before && chip(`${frame.kind}-hot`), about),
    html('dl', {}, ...facts),
  );
}

/** Beside a point of the window, on the side where it fits. */
export function showTooltip(content: Node | string, x: number, y: number): void {
  if (!element.isConnected) document.body.append(element);
  setChildren(element, content);
  element.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = element;
  const left = Math.min(x + POINTER_GAP, innerWidth - width - EDGE_GAP);
  const fitsBelow = y + POINTER_GAP + height + EDGE_GAP <= innerHeight;
  const top = fitsBelow ? y + POINTER_GAP : y - POINTER_GAP - height;
  element.style.translate = `${Math.max(left, EDGE_GAP)}px ${Math.max(top, EDGE_GAP)}px`;
}

export function hideTooltip(): void {
  element.hidden = true;
}
