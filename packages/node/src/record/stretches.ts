// The sampler can cut its samples into stretches, each of which defines all that it uses. Any run of consecutive
// stretches makes an ordinary samples file.

import { formatBytes, LjprofError } from '@ljprof/base';
import { unescapeBytes, unescapeText } from '@ljprof/read';

const MOST_STRETCH_BYTES = 256 * 2 ** 20;
/** Two readings of the server's clock that agree this well show that nobody has set it between them. */
const CLOCK_TOLERANCE_MS = 50;
const CUT = /^cut (\d{1,15}) (\d{1,15})$/;
const ABOUT_FILE = /^(source|reloaded|forget) (\S+) ?(.*)$/s;
const SAMPLE_TIMES = /^sample (\d+) /;

/** What the sampler says of a Lua file: its text on disk, that it was loaded again, or that it is no longer in use. */
export interface FileNews {
  readonly kind: 'source' | 'reloaded' | 'forget';
  /** A `Frame.file`. */
  readonly file: string;
  readonly text: string;
}

export interface SamplesStretch {
  /** The lines with which the whole stream starts, less its `start`. */
  readonly heading: readonly string[];
  /** This and the next are in milliseconds since the stream began. */
  readonly from: number;
  readonly to: number;
  /** By the server's clock, in milliseconds since 1970. */
  readonly startTime: number;
  readonly lines: readonly string[];
  readonly news: readonly FileNews[];
  /** Why the stream ended, if it did with this stretch and said why. */
  readonly stoppedBy?: string;
}

interface Growing extends SamplesStretch {
  to: number;
  lines: string[];
  news: FileNews[];
  stoppedBy?: string;
}

export class StretchCutter {
  private readonly heading: string[] = [];
  private current?: Growing;
  private unfinishedLine = '';
  private bytes = 0;

  /** `source` is what an error calls the stream. */
  constructor(private readonly source: string) {}

  /** Gives the stretches that this piece completes. */
  push(piece: Uint8Array): SamplesStretch[] {
    if ((this.bytes += piece.length) > MOST_STRETCH_BYTES) {
      const message = `it sent over ${formatBytes(MOST_STRETCH_BYTES)} of samples for one window`;
      throw new LjprofError('over-limit', message, { source: this.source });
    }
    const lines = (this.unfinishedLine + Buffer.from(piece).toString('latin1')).split('\n');
    this.unfinishedLine = lines.pop() as string;
    return lines.flatMap((line) => this.take(line) ?? []);
  }

  /** What has come since the last cut. Unless the stream has ended, it lasts until its last sample. */
  finish(): SamplesStretch | undefined {
    const { current } = this;
    return current && { ...current, lines: [...current.lines], news: [...current.news] };
  }

  private take(line: string): SamplesStretch | undefined {
    const { current } = this;
    const cut = CUT.exec(line);
    if (cut) return this.cut(Number(cut[1]), Number(cut[2]));
    if (!current) {
      if (!line.startsWith('start ')) this.heading.push(line);
      return undefined;
    }
    const [, kind, file, escaped] = ABOUT_FILE.exec(line) ?? [];
    if (kind) {
      const text = new TextDecoder().decode(unescapeBytes(escaped));
      // A slice would keep its whole piece of the stream in memory.
      current.news.push(structuredClone({ kind, file: unescapeText(file), text } as FileNews));
    } else if (line.startsWith('stopped ')) current.stoppedBy = line.slice('stopped '.length);
    else if (line.startsWith('end ')) current.to = Math.max(current.to, Number(line.slice(4)) || 0);
    else {
      current.lines.push(line);
      current.to = Math.max(current.to, Number(SAMPLE_TIMES.exec(line)?.[1] ?? -1) + 1);
    }
    return undefined;
  }

  private cut(time: number, clock: number): SamplesStretch | undefined {
    const { current: last, heading } = this;
    const expected = last ? last.startTime + time - last.from : clock;
    const startTime = Math.abs(clock - expected) < CLOCK_TOLERANCE_MS ? expected : clock;
    this.current = { heading, from: time, to: time, startTime, lines: [], news: [] };
    this.bytes = 0;
    return last && { ...last, to: Math.max(time, last.from) };
  }
}

/** The samples file of one or more consecutive stretches. `stoppedBy` serves unless the stream gave a reason. */
export function samplesOf(stretches: readonly SamplesStretch[], stoppedBy = 'time'): Uint8Array {
  const [{ heading, from, startTime }] = stretches;
  const last = stretches[stretches.length - 1];
  const lines = [
    ...heading,
    `start ${startTime}`,
    `cut ${from} ${startTime}`,
    ...stretches.flatMap((each) => each.lines),
    `stopped ${last.stoppedBy ?? stoppedBy}`,
    `end ${last.to}\n`,
  ];
  return Buffer.from(lines.join('\n'), 'latin1');
}
