import { loadWriter, type Writer } from '@ljprof/formats';

export type Format =
  | 'folded'
  | 'svg'
  | 'html'
  | 'pprof'
  | 'speedscope'
  | 'firefox'
  | 'chrome'
  | 'heapsnapshot'
  | 'csv';

interface OutputFormat {
  /** Late, so that a command loads only the writer that it uses. */
  load(): Promise<Writer>;
  /** The output is gzipped, and so is not for a terminal. */
  readonly isGzipped?: boolean;
  /** The output has Lua source in it, and not only names. */
  readonly holdsSource?: boolean;
}

export const FORMATS: Readonly<Record<Format, OutputFormat>> = {
  folded: { load: loadWriter.folded },
  svg: { load: loadWriter.svg },
  html: { load: async () => (await import('./page')).writePage, holdsSource: true },
  pprof: { load: loadWriter.pprof, isGzipped: true },
  speedscope: { load: loadWriter.speedscope },
  firefox: { load: loadWriter.firefox, holdsSource: true },
  chrome: { load: loadWriter.chrome },
  csv: { load: loadWriter.csv },
  heapsnapshot: { load: loadWriter.heapsnapshot },
};
