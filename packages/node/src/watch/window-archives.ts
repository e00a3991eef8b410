// Makes the `.ljprof` file of each window of one server.

import { buffer } from 'node:stream/consumers';
import { lineTotals } from '@ljprof/profile';
import { chunksOf } from '@ljprof/read';
import { excerpt, type LineRange } from '@ljprof/symbolizer';
import { archiveOf } from '../record/archive';
import type { SourceOptions } from '../record/scrub-data';
import type { ReadWindow } from './read-window';

/** Less source than this dwarfs nothing: a file takes a block of the disk anyway. */
const SMALL_BYTES = 4096;

/** Of each file, only the lines that were running or calling, and what it takes to name their functions. */
function linesThatRan({ profile, touched }: ReadWindow): Map<string, string> {
  const lines = new Map(Array.from(touched.keys(), (file) => [file, [] as LineRange[]]));
  const add = (file = '', line = 0): unknown =>
    line > 0 && lines.get(file)?.push({ first: line, last: line });
  for (const { file, line } of profile.frames) add(file, line);
  for (const { frame, line } of lineTotals(profile)) add(frame.file, line);
  return new Map(
    Array.from(profile.sources ?? [])
      .filter(([file]) => touched.has(file))
      .map(([file]) => [
        file,
        excerpt(touched.get(file)?.source.blanked ?? '', lines.get(file) ?? []),
      ]),
  );
}

/**
 * A file holds as much source as a recording does, for as long as the source that was stored does not outweigh the
 * samples. Otherwise it holds only the lines that ran. Either way it needs no other file, so any may be deleted.
 */
export class WindowArchives {
  /** The bytes of samples that are yet to be stored before the source may outweigh a window again. */
  private debt = 0;

  constructor(private readonly options: SourceOptions) {}

  archive(window: ReadWindow): Promise<Buffer> {
    const { samples, profile, touched } = window;
    const whole = new Map([...(profile.sources ?? [])].filter(([file]) => touched.has(file)));
    const weight = [...whole.values()].reduce(
      (sum, text) => sum + text.replace(/\s+/g, ' ').length,
      0,
    );
    const isWhole = weight <= Math.max(samples.length, SMALL_BYTES) || this.debt === 0;
    this.debt = Math.max(
      0,
      this.debt + (isWhole && weight > SMALL_BYTES ? weight : 0) - samples.length,
    );

    const texts = isWhole ? whole : linesThatRan(window);
    const [{ engine = 'sampler', instance, serverVersion, requests }] = profile.inputs ?? [];
    const { startTime, duration } = profile;
    return buffer(
      archiveOf(
        { isWindow: true, engine, serverVersion, instance, startTime, duration, requests },
        new Map(Array.from(texts, ([file, text]) => [file, Buffer.from(text)])),
        { size: samples.length, chunks: () => chunksOf([samples]) },
        this.options,
      ),
    );
  }
}
