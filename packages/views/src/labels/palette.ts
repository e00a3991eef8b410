import type { FrameKind } from '@ljprof/profile';

export type Theme = 'light' | 'dark';

/** How a box differs between two profiles. */
export type ChangeKind =
  | 'appeared'
  | 'grew-much'
  | 'grew'
  | 'grew-beneath'
  | 'steady'
  | 'shrank-beneath'
  | 'shrank'
  | 'shrank-much'
  | 'vanished';

/** What a box is filled with. */
export type Swatch =
  FrameKind | `${FrameKind}-hot` | ChangeKind | 'slivers' | 'match' | 'match-within' | 'estimated';

/**
 * The colours differ along blue to yellow, and in lightness, which colour-blind readers see too.
 * Native code is pale, so that the Lua among it stands out.
 */
export const SWATCHES: Readonly<Record<Swatch, Readonly<Record<Theme, string>>>> = {
  lua: { light: '#fcc97f', dark: '#84561c' },
  'lua-hot': { light: '#f79a1e', dark: '#f79a1e' },
  builtin: { light: '#f8f3b5', dark: '#4f4d27' },
  'builtin-hot': { light: '#f3e84f', dark: '#f3e84f' },
  trace: { light: '#8fcfb8', dark: '#2c6e5f' },
  'trace-hot': { light: '#3fae8c', dark: '#4dbb99' },
  native: { light: '#d3e1f4', dark: '#2b394e' },
  'native-hot': { light: '#9ccbf7', dark: '#9ccbf7' },
  vm: { light: '#c3a9ee', dark: '#62489e' },
  'vm-hot': { light: '#a481ea', dark: '#a481ea' },
  group: { light: '#e4e5e8', dark: '#34373e' },
  'group-hot': { light: '#c9cbd1', dark: '#b4b7bf' },
  slivers: { light: '#eef0f3', dark: '#24272e' },
  match: { light: '#b3179b', dark: '#f78be4' },
  'match-within': { light: '#efb5e5', dark: '#7a356e' },
  /** The bar along a box's lower edge, as long as its estimated part. */
  estimated: { light: '#8b919c', dark: '#6a707c' },
  appeared: { light: '#b5301c', dark: '#ffb199' },
  'grew-much': { light: '#f58462', dark: '#f0714b' },
  grew: { light: '#fcc7b0', dark: '#84402c' },
  'grew-beneath': { light: '#f5e6e0', dark: '#433433' },
  steady: { light: '#e9eaed', dark: '#30333a' },
  'shrank-beneath': { light: '#dee7f3', dark: '#2c3849' },
  shrank: { light: '#b5d6f7', dark: '#294f80' },
  'shrank-much': { light: '#66a9ee', dark: '#5499e6' },
  vanished: { light: '#1f5cad', dark: '#b0d5ff' },
};

/** The page's style sheet takes these as variables. */
export const SURFACES = {
  light: {
    background: '#ffffff',
    text: '#1b1e24',
    muted: '#5d6470',
    line: '#dfe2e7',
    warning: '#fff4d6',
  },
  dark: {
    background: '#16181d',
    text: '#e8eaee',
    muted: '#9ca3b0',
    line: '#30343c',
    warning: '#3d3215',
  },
} as const;

const DARK_INK = '#14161a';
const LIGHT_INK = '#f6f7f9';
/** The luminance against which both inks have the same contrast. */
const MIDDLE_LUMINANCE = 0.19;

export function luminance(colour: string): number {
  const [red, green, blue] = [1, 3, 5].map((at) => {
    const channel = parseInt(colour.slice(at, at + 2), 16) / 255;
    return channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

const inks = new Map<string, string>();

/** The colour of text on a fill. */
export function inkOn(fill: string): string {
  const ink = inks.get(fill) ?? (luminance(fill) > MIDDLE_LUMINANCE ? DARK_INK : LIGHT_INK);
  inks.set(fill, ink);
  return ink;
}
