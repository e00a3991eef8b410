import type { CommonDumpInfo } from '@ljprof/profile';
import type { Recording, RecordingEnd } from '../decode/sinks';
import type { Naming } from './frames/naming';

/** Work that a command does not need. Each leaves a part of the profile wrong, so the library has none. */
export interface Shortcuts {
  /**
   * Without `heapAnalysis`, it keeps no live block, and measures only what was allocated. `folded`
   * then takes 0.32 s and 58 MB on the benchmark's heap, and not 0.61 s and 92 MB.
   */
  readonly allocationsOnly?: boolean;
  /**
   * False keeps no order of a memory profile, whatever `order` says. That saves `report` a twentieth
   * of its time and a tenth of its memory on the benchmark's churn.
   */
  readonly heapOrder?: boolean;
  /**
   * Only `Profile.dumps` is wanted, so no name need be kept. `info` then takes 0.6 s and 60 MB for a
   * million chunks, and not 6.8 s and 750 MB.
   */
  readonly totalsOnly?: boolean;
}

export interface AggregateOptions extends Shortcuts {
  /** The input's name, for `Profile.dumps`. */
  readonly name: string;
  /** Keep a native frame for each address rather than each function, as symbolizing needs. */
  readonly exactAddresses?: boolean;
  /** Follow the heap through time, for its peak, its survivors and its timeline. */
  readonly heapAnalysis?: boolean;
  /** The recording is known to end with a full collection. */
  readonly collected?: boolean;
  /** Whether the profile gets its `order`. It does unless this is false. */
  readonly order?: boolean;
  readonly naming?: Naming;
  /** Give a CPU sample's stack as it was recorded: with the interpreter, and no frame of our own. */
  readonly wholeHostStacks?: boolean;
}

export function commonInfo(
  name: string,
  { symtabVersion, streamVersion }: Recording,
  { complete, bytes }: RecordingEnd,
): CommonDumpInfo {
  return { name, symtabVersion, streamVersion, complete, bytes, recordings: 1 };
}
