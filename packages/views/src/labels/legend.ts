import { type FrameKind, METRICS } from '@ljprof/profile';
import type { Graph } from '../graph/graph';
import { HOT_SHARE, KIND_LABELS } from './describe';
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
  ],
  note: 'Width is before and after together',
};

/** Only the kinds of frame that the graph has. */
export function legendOf({ before, tree, metric }: Graph): Legend {
  if (before) return CHANGES;
  const present = new Set<FrameKind>();
  for (let node = 0, last: FrameKind | undefined; node < tree.function.length; node++) {
    const { kind } = tree.functions[tree.function[node]];
    if (kind !== last) present.add((last = kind));
  }
  const entries = (Object.keys(KIND_LABELS) as FrameKind[])
    .filter((kind) => present.has(kind))
    .map((kind) => ({
      swatches: kind === 'group' ? [kind] : [kind, `${kind}-hot` as const],
      label: kind === 'group' ? 'Folder, file or kind' : KIND_LABELS[kind],
    }));
  const share = `${100 * HOT_SHARE}% or more`;
  const note = METRICS[metric].kind === 'cpu' ? `${share} in its own code` : share;
  return { entries, note: entries.length > 0 ? `Strong colour: ${note}` : '' };
}
