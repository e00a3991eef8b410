import type { Warning } from '@ljprof/base';
import type { Description } from '@ljprof/read';

/** What one way of recording has got, beside the data that it has put in the spool. */
export interface Take {
  readonly description: Description;
  /** By `Frame.file`. */
  readonly sources: ReadonlyMap<string, Uint8Array>;
  readonly warnings: readonly Warning[];
}
