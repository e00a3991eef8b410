type Child = Node | string | false | undefined;
type Attributes = Readonly<Record<string, string | number | undefined>>;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  setChildren(element, ...children);
  return element;
}

/** Strings become text nodes: nothing in the page is ever parsed as markup. */
export function setChildren(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function button(
  attributes: Attributes,
  onClick: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const element = html('button', { type: 'button', ...attributes }, ...children);
  element.addEventListener('click', onClick);
  return element;
}

export function icon(path: string): SVGElement {
  const attributes = { class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': 'true' };
  return svg('svg', attributes, svg('path', { d: path }));
}

export function chip(swatch: string): HTMLElement {
  return html('span', { class: 'chip', style: `background: var(--${swatch})` });
}

/** Whether some values differ from those of the call before, so that a part redraws only then. */
export function changeWatcher(): (...values: unknown[]) => boolean {
  let last: unknown[] | undefined;
  return (...values) => {
    const changed = !last || values.some((value, index) => value !== last?.[index]);
    last = values;
    return changed;
  };
}

/**
 * Makes a double click on what `selector` matches count as one. The first click moves things, so the
 * second would land on something else.
 */
export function ignoreSecondClicks(root: HTMLElement, selector: string): void {
  let isIgnoring = false;
  root.addEventListener(
    'click',
    (event) => {
      if (event.detail <= 1) isIgnoring = (event.target as Element).closest(selector) !== null;
      else if (isIgnoring) event.stopPropagation();
    },
    { capture: true },
  );
}
