// Every shape has its light look in attributes, since a server's policy may forbid style sheets.
// The sheet adds only what a reader can do without: the dark theme, and an outline under the pointer.
import { escapeMarkup, inkOn, SURFACES, SWATCHES } from '@ljprof/views';

export type SvgSwatch = keyof typeof SWATCHES;
type Surface = keyof typeof SURFACES.light;

export const MARGIN = 16;
export const LINE_HEIGHT = 19;

/** A strip of the picture, drawn from its own top left corner, which is inside the margin. */
export interface Band {
  readonly height: number;
  readonly parts: Iterable<string>;
}

export const NO_BAND: Band = { height: 0, parts: [] };

export interface Rectangle {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface TextLook {
  readonly anchor?: 'start' | 'end';
  readonly isBold?: boolean;
  readonly isMuted?: boolean;
  readonly isFaint?: boolean;
  readonly size?: number;
  /** What the text stands on, if not on the paper. */
  readonly on?: SvgSwatch;
}

type SvgAttributes = Readonly<Record<string, string | number | false | undefined>>;

/** `content` is markup. */
export function element(name: string, attributes: SvgAttributes, content = ''): string {
  let tag = `<${name}`;
  for (const [key, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    tag += ` ${key}="${typeof value === 'number' ? Math.round(value * 10) / 10 : value}"`;
  }
  return content ? `${tag}>${content}</${name}>` : `${tag}/>`;
}

export function tooltip(text: string): string {
  return element('title', {}, escapeMarkup(text));
}

export function textAt(x: number, y: number, text: string, look: TextLook = {}): string {
  if (text === '') return '';
  const { anchor, isBold, isMuted, isFaint, size, on } = look;
  const attributes = {
    x,
    y,
    class: isMuted && 'muted',
    fill: on ? inkOn(SWATCHES[on].light) : isMuted && SURFACES.light.muted,
    'fill-opacity': isFaint && '.75',
    'font-size': size,
    'font-weight': isBold && 'bold',
    'text-anchor': anchor === 'end' && anchor,
  };
  return element('text', attributes, escapeMarkup(text));
}

export function panel(place: Rectangle, surface: Surface, rx?: number): string {
  return element('rect', { ...place, rx, class: surface, fill: SURFACES.light[surface] });
}

/** `labels` is markup that was made to stand `on` the swatch. */
export function box(place: Rectangle, swatch: SvgSwatch, title: string, labels = ''): string {
  const rect = element('rect', { ...place, fill: SWATCHES[swatch].light });
  return `${element('g', { class: swatch }, tooltip(title) + rect + labels)}\n`;
}

function chipPlace(x: number, baseline: number): Rectangle {
  return { x, y: baseline - 9, width: 10, height: 10 };
}

export function chipAt(x: number, baseline: number, swatch: SvgSwatch): string {
  const look = { rx: 2, class: swatch, fill: SWATCHES[swatch].light };
  return element('rect', { ...chipPlace(x, baseline), ...look });
}

/** Draws bands one beneath another. */
export function column(bands: readonly Band[]): Band {
  function* parts(): Generator<string> {
    let top = 0;
    for (const band of bands.filter(({ height }) => height > 0)) {
      yield `<g transform="translate(0 ${top})">`;
      yield* band.parts;
      yield '</g>\n';
      top += band.height;
    }
  }
  return { height: bands.reduce((sum, { height }) => sum + height, 0), parts: parts() };
}

export function styleSheet(): string {
  const { dark } = SURFACES;
  const surfaces = Object.entries(dark).map(([name, fill]) => `.${name}{fill:${fill}}`);
  const swatches = Object.entries(SWATCHES).map(
    ([name, { dark: fill }]) =>
      `rect.${name},.${name}>title+rect{fill:${fill}}.${name} text{fill:${inkOn(fill)}}`,
  );
  return `<style>
.boxes text{pointer-events:none}.boxes g:hover rect{stroke:gray}
@media (prefers-color-scheme:dark){:root{background:${dark.background}}text{fill:${dark.text}}${surfaces.join('')}${swatches.join('')}}
</style>\n`;
}
