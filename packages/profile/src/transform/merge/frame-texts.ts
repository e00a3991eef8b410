// The inputs of a sum may hold different excerpts and different versions of a file. Which texts are
// of one version shows only when all are known, so until then each frame keeps a text of its own.
import { hashOfText } from '@ljprof/base';
import { hasLuaFile } from '../../model/frame-names';
import { compareText } from '../../model/functions';
import type { Frame, Profile } from '../../model/profile';
import { codeOf, withoutVersion } from '../../model/source-text';
import { commonPaths, placeFrames } from '../rename-files';

interface RecordedText {
  readonly text: string;
  /** The start of the recording that held it, or 0. */
  readonly time: number;
}

/** A profile, or a sum to which more may be added. The latter has `texts`, by frame, and no `sources`. */
export interface PartialSum extends Profile {
  readonly texts?: readonly (RecordedText | undefined)[];
}

function latestFirst(a: RecordedText, b: RecordedText): number {
  return b.time - a.time || b.text.length - a.text.length || compareText(a.text, b.text);
}

/** For each frame that has a text: that text, and a digest of the code of the frame's function. */
export function textsOf({
  frames,
  texts,
  sources = new Map(),
  startTime: time = 0,
}: PartialSum): ({ recorded: RecordedText; digest: number } | undefined)[] {
  const ofFile = new Map(Array.from(sources, ([file, text]) => [file, { text, time }]));
  const read = new Map<RecordedText, { code: string[]; digests: Map<string, number> }>();
  return frames.map((frame, at) => {
    if (!hasLuaFile(frame) || frame.line === undefined) return undefined;
    const recorded = texts ? texts[at] : ofFile.get(frame.file);
    if (!recorded) return undefined;
    let known = read.get(recorded);
    if (!known) read.set(recorded, (known = { code: codeOf(recorded.text), digests: new Map() }));
    const { line, functionLine: first = line, functionEndLine: last = line } = frame;
    const range = `${first} ${last}`;
    const digest =
      known.digests.get(range) ?? hashOfText(known.code.slice(first, last + 1).join('\n'));
    known.digests.set(range, digest);
    return { recorded, digest };
  });
}

/** For each frame of a sum, the latest of the texts that it came with. */
export class FrameTexts {
  private readonly latest = new Map<number, RecordedText>();

  offer(frame: number, recorded: RecordedText): void {
    const known = this.latest.get(frame);
    if (!known || latestFirst(recorded, known) < 0) this.latest.set(frame, recorded);
  }

  ofFrames(frames: readonly number[]): PartialSum['texts'] {
    return frames.map((frame) => this.latest.get(frame));
  }
}

/** The profile of a sum that is complete. The latest version of each file keeps the file's name. */
export function settleTexts({ texts, ...profile }: PartialSum): Profile {
  if (!texts) return profile;
  const paths = commonPaths(profile.frames);
  const fileOf = ({ file = '' }: Frame, at: number): string =>
    paths.get(file) ?? (texts[at] ? withoutVersion(file) : file);
  const all = profile.frames
    .flatMap((frame, at) => (texts[at] ? { ...texts[at], file: fileOf(frame, at) } : []))
    .sort((a, b) => compareText(a.file, b.file) || latestFirst(a, b));
  return placeFrames(profile, all, (frame, at) => ({
    file: fileOf(frame, at),
    text: texts[at]?.text,
  }));
}
