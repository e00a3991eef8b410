import type { Writer } from '@ljprof/formats/writer';

export type Format = 'folded' | 'svg' | 'html' | 'pprof' | 'speedscope' | 'firefox' | 'chrome';

interface OutputFormat {
  /** Late, so that a command loads only the writer that it uses. */
  load(): Promise<Writer>;
  /** The output is gzipped, and so is not for a terminal. */
  readonly isGzipped?: boolean;
}

export const FORMATS: Readonly<Record<Format, OutputFormat>> = {
  folded: { load: async () => (await import('@ljprof/formats/folded')).writeFolded },
  svg: { load: async () => (await import('@ljprof/formats/flamegraph/svg')).writeSvg },
  html: { load: async () => (await import('./page')).writePage },
  pprof: {
    load: async () => (await import('@ljprof/formats/exports/pprof')).writePprof,
    isGzipped: true,
  },
  speedscope: {
    load: async () => (await import('@ljprof/formats/exports/speedscope')).writeSpeedscope,
  },
  firefox: { load: async () => (await import('@ljprof/formats/exports/firefox')).writeFirefox },
  chrome: { load: async () => (await import('@ljprof/formats/exports/chrome')).writeChrome },
};
