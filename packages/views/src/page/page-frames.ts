// Frames are most of a large page. It gets them with their functions, which spares it the sorting,
// and without the names that it can spell.
import { adoptFunctions, type Frame, groupFunctions, luaFrameName } from '@ljprof/profile';

/** With fewer, the names cost little, and they let grep find a function in the file. */
const MANY_FRAMES = 10_000;

export interface PageFrames {
  readonly records: readonly (Omit<Frame, 'name'> & { name?: string })[];
  readonly functionOf: Int32Array;
}

export function toPageFrames(frames: readonly Frame[]): PageFrames {
  return {
    records: frames.map((frame) =>
      frames.length >= MANY_FRAMES && frame.name === luaFrameName(frame)
        ? { ...frame, name: undefined }
        : frame,
    ),
    functionOf: groupFunctions(frames).ofFrame,
  };
}

export function fromPageFrames({ records, functionOf }: PageFrames): readonly Frame[] {
  for (let at = 0; at < records.length; at++) records[at].name ??= luaFrameName(records[at]);
  adoptFunctions(records as readonly Frame[], functionOf);
  return records as readonly Frame[];
}
