import { formatBytes, LjprofError, MANIFEST_NAME, type Warning } from '@ljprof/base';
import type { Member } from '../archive/tar';
import type { Chunks } from '../bytes/chunks';
import { MOST_MANIFEST_BYTES } from './limits';
import { DATA_MEMBERS, type Manifest, parseManifest } from './manifest';

export interface OpenRecording {
  readonly manifest: Manifest;
  /** By `Frame.file`. */
  readonly sources: ReadonlyMap<string, string>;
  /** The dump, or the agent's samples. */
  readonly data: Chunks;
  /** What the archive lacks or has lost. Whole once the data has been read. */
  readonly warnings: readonly Warning[];
}

export const REPACKING_ADVICE = `pack it again with ${MANIFEST_NAME} first, then sources, then the data`;

/** The members of one recording that an archive has given so far. */
export class RecordingParts {
  /** By their paths inside the recording. One past the limit on sources has no text. */
  readonly texts = new Map<string, string | undefined>();
  sourceBytes = 0;
  private manifest?: Manifest;
  private fault?: LjprofError;

  /** `name` is what errors and warnings call the recording. */
  constructor(readonly name: string) {}

  /** Whether a manifest has come, even one that cannot be used. */
  get hasManifest(): boolean {
    return Boolean(this.manifest ?? this.fault);
  }

  /** Whether its data can be read without waiting for another member. */
  get isReady(): boolean {
    return this.hasManifest && this.missingSources() === 0;
  }

  /** Whether a member of this name can be its data. */
  takesAsData(part: string): boolean {
    if (this.manifest) return part === DATA_MEMBERS[this.manifest.engine];
    return Object.values(DATA_MEMBERS).includes(part);
  }

  /** `text` is the start of the manifest, as far as the limit on its size. */
  addManifest(text: string, { size }: Member): void {
    try {
      if (size <= MOST_MANIFEST_BYTES) this.manifest = parseManifest(text, this.name);
      else
        this.fail(
          'over-limit',
          `its manifest is past the limit of ${formatBytes(MOST_MANIFEST_BYTES)}`,
        );
    } catch (error) {
      if (!(error instanceof LjprofError)) throw error;
      this.fault = error;
    }
  }

  /** Makes `open` throw. */
  fail(code: LjprofError['code'], message: string): void {
    this.fault ??= new LjprofError(code, message, { source: this.name });
  }

  open(data: Chunks): OpenRecording {
    const { manifest, fault, texts, name } = this;
    if (fault || !manifest) throw fault;
    const sources = new Map<string, string>();
    for (const { file, member } of manifest.sources) {
      const text = texts.get(member);
      if (text !== undefined) sources.set(file, text);
    }
    const missing = this.missingSources();
    const message = `the archive lacks ${missing} of the ${manifest.sources.length} Lua files in its manifest, or has them too long after the data, so their functions have no names`;
    const warnings = missing > 0 ? [{ code: 'source-not-found', message, source: name }] : [];
    return { manifest, sources, data, warnings };
  }

  private missingSources(): number {
    return this.manifest?.sources.filter(({ member }) => !this.texts.has(member)).length ?? 0;
  }
}
