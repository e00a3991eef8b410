// What the HTML writer hands to the page: the Profile itself, as JSON, so that the page filters and
// compares it with the same code as the command line.
import { VM_STATES } from '@ljprof/base';
import {
  type Frame,
  groupFunctions,
  type HeapSummary,
  type Metric,
  metricsOf,
  type Profile,
  type ProfileKind,
  reachedFrames,
  valuesOf,
} from '@ljprof/profile';
import { type PackedFrames, packFrames, unpackFrames } from './packed-frames';

export const PAGE_DATA_ID = 'ljprof-data';

export interface PageData {
  readonly title: string;
  readonly metric: Metric;
  readonly notices: readonly string[];
  readonly absolute: boolean;
  readonly profile: PackedProfile;
  readonly baseline?: PackedProfile;
}

export interface PackedProfile {
  readonly kind: ProfileKind;
  /** One for each function. */
  readonly frames: PackedFrames;
  /** How far before each stack its parent lies, which takes fewer digits than its index. */
  readonly parentDistance: ArrayLike<number>;
  readonly frame: ArrayLike<number>;
  readonly rowStack: ArrayLike<number>;
  /** Indices into `VM_STATES`. */
  readonly rowState?: ArrayLike<number>;
  readonly values: Partial<Record<Metric, ArrayLike<number>>>;
  readonly heap?: HeapSummary;
  readonly sources: readonly (readonly [file: string, text: string])[];
}

/** What a filter took out stays out of a page that is passed on. */
export function packProfile(profile: Profile): PackedProfile {
  const reached = reachedFrames(profile);
  const functions = groupFunctions(reached.map((index) => profile.frames[index]));
  const functionOf = new Int32Array(profile.frames.length).fill(-1);
  const traceNumbers = new Map<number, Set<number>>();
  reached.forEach((frame, index) => {
    const owner = (functionOf[frame] = functions.ofFrame[index]);
    for (const number of profile.frames[frame].traceNumbers ?? []) {
      traceNumbers.set(owner, (traceNumbers.get(owner) ?? new Set<number>()).add(number));
    }
  });
  const frames = functions.frames.map((frame, index): Frame => {
    const numbers = traceNumbers.get(index);
    return numbers ? { ...frame, traceNumbers: [...numbers].sort((a, b) => a - b) } : frame;
  });
  const files = new Set(frames.map(({ file }) => file));
  const { heap, stacks, rows } = profile;
  return {
    kind: profile.kind,
    frames: packFrames(frames),
    parentDistance: stacks.parent.map((parent, stack) => stack - parent),
    // A stack that no row reaches is never shown, so any frame will do for it.
    frame: stacks.frame.map((frame) => Math.max(functionOf[frame], 0)),
    rowStack: rows.stack,
    rowState: rows.state && Uint8Array.from(rows.state, (state) => VM_STATES.indexOf(state)),
    values: Object.fromEntries(metricsOf(profile).map((name) => [name, valuesOf(profile, name)])),
    heap: heap && {
      ...heap,
      sites: heap.sites
        .map((site) => ({ ...site, frame: functionOf[site.frame] }))
        .filter((site) => site.frame >= 0),
    },
    sources: [...(profile.sources ?? [])].filter(([file]) => files.has(file)),
  };
}

export function unpackProfile(packed: PackedProfile): Profile {
  const { kind, heap, rowState } = packed;
  const columns = Object.entries(packed.values);
  return {
    kind,
    frames: unpackFrames(packed.frames),
    stacks: {
      parent: new Int32Array(packed.parentDistance).map((distance, stack) => stack - distance),
      frame: new Int32Array(packed.frame),
    },
    rows: {
      stack: new Int32Array(packed.rowStack),
      state: rowState && Array.from(rowState, (state) => VM_STATES[state]),
    },
    values: Object.fromEntries(columns.map(([name, column]) => [name, new Float64Array(column)])),
    heap,
    sources: new Map(packed.sources),
    dumps: [],
    warnings: [],
  };
}
