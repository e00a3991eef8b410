// In a long recording, a file on disk may be replaced while the program goes on running the old one, and may be
// loaded again later. This keeps the text that runs.

import { hasLuaFile, type Profile, reachedFrames } from '@ljprof/profile';
import { MOST_SOURCE_BYTES, MOST_SOURCES } from '@ljprof/read';
import { excerpt, type LineRange, LuaSource, placesByFile, touchedLines } from '@ljprof/symbolizer';
import type { SourceOptions } from './scrub-data';
import type { FileNews, SamplesStretch } from './stretches';

interface Versions {
  running: LuaSource;
  onDisk: LuaSource;
  wasReloaded: boolean;
}

/** A Lua file, and the lines of it that some samples touch. */
export interface TouchedSource {
  readonly source: LuaSource;
  readonly lines: readonly LineRange[];
}

/** The servers of a cluster run the same files, which are then parsed and held once. */
const parsed = new Map<string, WeakRef<LuaSource>>();
const unused = new FinalizationRegistry<string>((text) => {
  if (!parsed.get(text)?.deref()) parsed.delete(text);
});

function parse(text: string): LuaSource {
  let source = parsed.get(text)?.deref();
  if (source) return source;
  source = new LuaSource(text);
  parsed.set(text, new WeakRef(source));
  unused.register(source, text);
  return source;
}

/** What a recording keeps of a file. It has nothing of one that does not parse, unless it keeps whole files. */
export function keptText({ source, lines }: TouchedSource, { fullSource }: SourceOptions): string {
  return fullSource ? source.text : excerpt(source.blanked ?? '', lines);
}

export class RunningSources {
  /** The file that was touched longest ago comes first. */
  private readonly files = new Map<string, Versions>();

  /** `fetch` gives a file's text from the server, where no sampler sends it. */
  constructor(private readonly fetch?: (file: string) => Promise<Uint8Array | undefined>) {}

  take({ news }: SamplesStretch): void {
    for (const each of news) this.note(each);
    let room = MOST_SOURCE_BYTES;
    for (const [at, [file, { onDisk }]] of [...this.files].reverse().entries())
      if ((room -= onDisk.text.length) < 0 || at >= MOST_SOURCES) this.files.delete(file);
  }

  /** By `Frame.file`, for a profile with plain names. */
  async touchedBy(profile: Profile): Promise<Map<string, TouchedSource>> {
    const frames = reachedFrames(profile).map((index) => profile.frames[index]);
    const inFiles = frames.filter((frame) => hasLuaFile(frame) && !frame.source);
    const touched = new Map<string, TouchedSource>();
    for (const [file, places] of [...placesByFile(profile, inFiles)].slice(0, MOST_SOURCES)) {
      const fits = (source?: LuaSource): boolean =>
        source !== undefined && places.every((place) => !source.faultWith(place));
      if (this.fetch && !fits(this.files.get(file)?.running)) {
        const bytes = await this.fetch(file);
        if (bytes?.length)
          this.note({ kind: 'source', file, text: new TextDecoder().decode(bytes) });
      }
      const versions = this.files.get(file);
      if (!versions) continue;
      const { running, onDisk, wasReloaded } = versions;
      const likeliestFirst = wasReloaded ? [onDisk, running] : [running, onDisk];
      const source = likeliestFirst.find(fits) ?? likeliestFirst[0];
      this.files.delete(file);
      this.files.set(file, {
        running: source,
        onDisk,
        wasReloaded: wasReloaded && source !== onDisk,
      });
      touched.set(file, { source, lines: touchedLines(source, places) });
    }
    return touched;
  }

  private note({ kind, file, text }: FileNews): void {
    const known = this.files.get(file);
    if (kind === 'forget') this.files.delete(file);
    else if (kind === 'reloaded' && known) known.wasReloaded = known.onDisk !== known.running;
    else if (kind === 'source' && known) known.onDisk = parse(text);
    else if (kind === 'source') {
      const source = parse(text);
      this.files.set(file, { running: source, onDisk: source, wasReloaded: false });
    }
  }
}
