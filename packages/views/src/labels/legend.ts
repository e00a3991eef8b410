import type { FrameKind } from '@ljprof/profile';
import type { Graph } from '../graph/graph';
import { ESTIMATE_SIGN, HOT_SHARE, isMark, KIND_LABELS } from './describe';
import type { Swatch } from './palette';

export interface Legend {
  readonly entries: readonly { readonly swatches: readonly Swatch[]; readonly label: string }[];
  readonly note: string;
}

const CHANGES: Legend = {
  entries: [
    { swatches: ['appeared'], label: 'Appeared' },
    { swatches: ['grew-much', 'grew'], label: 'Grew' },
    { swatches: ['steady'], label: 'Within noise' },
    { swatches: ['shrank', 'shrank-much'], label: 'Shrank' },
    { swatches: ['vanished'], label: 'Vanished' },
    { swatches: ['grew-beneath', 'shrank-beneath'], label: 'Changed only in total' },
  ],
  note: 'Width is before and after together',
};

const ESTIMATED: Legend['entries'] = [
  { swatches: ['estimated'], label: `Estimated (${ESTIMATE_SIGN})` },
];

function kindsOf({ tree }: Graph): FrameKind[] {
  const isDrawn = new Uint8Array(tree.functions.length);
  for (let node = 0; node < tree.function.length; node++) isDrawn[tree.function[node]] = 1;
  const present = new Set<FrameKind>();
  for (let at = 0, last: FrameKind | undefined; at < isDrawn.length; at++) {
    const frame = tree.functions[at];
    if (frame.kind !== last && isDrawn[at] && !isMark(frame)) present.add((last = frame.kind));
  }
  return (Object.keys(KIND_LABELS) as FrameKind[]).filter((kind) => present.has(kind));
}

const HOLDERS: Legend = {
  entries: [
    { swatches: ['lua', 'lua-hot'], label: 'A path, above what only it keeps alive' },
    { swatches: ['vm', 'vm-hot'], label: "The VM's own roots" },
  ],
  note: `Strong colour: ${100 * HOT_SHARE}% or more in its own objects`,
};

function kindsLegend(graph: Graph): Legend {
  if (graph.subject === 'holder') return HOLDERS;
  const hasTotals = graph.subject !== 'site';
  const groupLabel = hasTotals ? 'Request, fiber or instance' : 'Folder, file or kind';
  const entries = kindsOf(graph).map((kind) => ({
    swatches: kind === 'group' ? [kind] : [kind, `${kind}-hot` as const],
    label: kind === 'group' ? groupLabel : KIND_LABELS[kind],
  }));
  const note = `Strong colour: ${100 * HOT_SHARE}% or more${hasTotals ? ' in its own code' : ''}`;
  return { entries, note: entries.length > 0 ? note : '' };
}

/** Only the kinds of frame that the graph has. */
export function legendOf(graph: Graph): Legend {
  const { entries, note } = graph.before ? CHANGES : kindsLegend(graph);
  return { entries: graph.estimated ? [...entries, ...ESTIMATED] : entries, note };
}
