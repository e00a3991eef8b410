import { SURFACES, SWATCHES, type Theme } from '@ljprof/views';

export const prefersDark = (): MediaQueryList => matchMedia('(prefers-color-scheme: dark)');

export function systemTheme(): Theme {
  return prefersDark().matches ? 'dark' : 'light';
}

/** Gives the style sheet the colours that it shares with the canvas. */
export function applyTheme(theme: Theme = systemTheme()): void {
  const { dataset, style } = document.documentElement;
  dataset.theme = theme;
  for (const [name, colour] of Object.entries(SURFACES[theme]))
    style.setProperty(`--${name}`, colour);
  for (const [name, fills] of Object.entries(SWATCHES))
    style.setProperty(`--${name}`, fills[theme]);
}
