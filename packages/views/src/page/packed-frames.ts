import { Numbering } from '@ljprof/base';
import type { Frame, FrameKind } from '@ljprof/profile';

/** What few frames have, and the page shows. */
type Extras = Pick<
  Frame,
  'functionLine' | 'functionEndLine' | 'source' | 'inlined' | 'traceNumbers'
>;

/** Frames in columns, which are smaller than objects and quicker to parse. */
export interface PackedFrames {
  readonly kinds: readonly FrameKind[];
  readonly files: readonly string[];
  readonly name: readonly string[];
  /** Indices into `kinds` and `files`, and lines; -1 where a frame has none. */
  readonly kind: readonly number[];
  readonly file: readonly number[];
  readonly line: readonly number[];
  readonly extras: readonly (readonly [frame: number, Extras])[];
}

const NONE = -1;

function extrasOf(frame: Frame): Extras | undefined {
  const { functionLine, functionEndLine, source, inlined, traceNumbers } = frame;
  if (functionEndLine === undefined && source === undefined && !inlined && !traceNumbers) return;
  return { functionLine, functionEndLine, source, inlined, traceNumbers };
}

export function packFrames(frames: readonly Frame[]): PackedFrames {
  const kinds = new Numbering<FrameKind>();
  const files = new Numbering<string>();
  const kind = frames.map((frame) => kinds.of(frame.kind));
  const file = frames.map((frame) => (frame.file === undefined ? NONE : files.of(frame.file)));
  const name = frames.map((frame) => frame.name);
  const line = frames.map((frame) => frame.line ?? NONE);
  const extras = frames.flatMap((frame, index) => {
    const own = extrasOf(frame);
    return own ? [[index, own] as const] : [];
  });
  return { kinds: kinds.values, files: files.values, name, kind, file, line, extras };
}

export function unpackFrames(packed: PackedFrames): Frame[] {
  const { kinds, files, kind, file, line } = packed;
  const frames = packed.name.map((name, index) => ({
    kind: kinds[kind[index]],
    name,
    file: file[index] === NONE ? undefined : files[file[index]],
    line: line[index] === NONE ? undefined : line[index],
  }));
  for (const [index, extras] of packed.extras) Object.assign(frames[index], extras);
  return frames;
}
