import type { Writer } from './writer';

/** Each is loaded late, so that a command pays only for the writer that it uses. */
export const loadWriter = {
  folded: async (): Promise<Writer> => (await import('./lines/folded')).writeFolded,
  svg: async (): Promise<Writer> => (await import('./pictures/svg/picture')).writeSvg,
  pprof: async (): Promise<Writer> => (await import('./exports/pprof/encoder')).writePprof,
  speedscope: async (): Promise<Writer> => (await import('./exports/speedscope')).writeSpeedscope,
  firefox: async (): Promise<Writer> => (await import('./exports/firefox/firefox')).writeFirefox,
  chrome: async (): Promise<Writer> => (await import('./exports/chrome')).writeChrome,
  csv: async (): Promise<Writer> => (await import('./exports/csv')).writeCsv,
  heapsnapshot: async (): Promise<Writer> =>
    (await import('./exports/heapsnapshot')).writeHeapSnapshot,
};
