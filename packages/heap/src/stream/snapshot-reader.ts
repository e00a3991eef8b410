import { formatBytes, formatCount, LjprofError, SNAPSHOT_MARK, type Warning } from '@ljprof/base';
import { buildGraph, type BuiltGraph } from '../graph/build-graph';
import { RecordDecoder } from './records';
import { Survey } from './survey';

export const MOST_OBJECTS = 60_000_000;
export const MOST_REFERENCES = 300_000_000;
const MOST_DEFINITIONS = 4_000_000;
const MOST_BYTES = 2 ** 31;
const VERSION = 2;
const MOST_HEADER_BYTES = 32;

export interface Snapshot extends BuiltGraph {
  /** What the agent says of the process and of its walk. */
  readonly facts: ReadonlyMap<string, number | string>;
  /** Whether the walk came to its end, and all of it has been read. */
  readonly complete: boolean;
  readonly warnings: readonly Warning[];
}

/** Reads a snapshot's stream, in pieces of any size. */
export class SnapshotReader {
  private readonly survey = new Survey();
  private readonly decoder = new RecordDecoder(this.survey, this.survey.dialect);
  /** The whole records so far. They are a fifth of the graph that is built from them at the end. */
  private readonly pieces: Uint8Array[] = [];
  private rest: Uint8Array = new Uint8Array();
  private offset = 0;
  private excess = 0;

  constructor(private readonly source: string) {}

  push(chunk: Uint8Array): void {
    if (this.decoder.hasEnded || this.decoder.fault) {
      this.excess += chunk.length;
      return;
    }
    const bytes = new Uint8Array(this.rest.length + chunk.length);
    bytes.set(this.rest);
    bytes.set(chunk, this.rest.length);
    const start = this.offset === 0 ? this.readHeader(bytes) : 0;
    const end = start < 0 ? 0 : start + this.decoder.decode(bytes.subarray(start));
    if (end > start && start >= 0) this.pieces.push(bytes.subarray(start, end));
    this.rest = bytes.subarray(end);
    this.offset += end;
    this.checkLimits();
  }

  end(): Snapshot {
    const { survey, decoder, source, offset } = this;
    const loss = decoder.fault
      ? {
          code: 'damaged' as const,
          message: `the snapshot is damaged at byte ${offset}: ${decoder.fault}`,
        }
      : !decoder.hasEnded && {
          code: 'cut' as const,
          message: `the snapshot is cut short at byte ${offset}`,
        };
    if (survey.ids.size === 0) {
      const { code, message } = loss || {
        code: 'empty' as const,
        message: 'the snapshot has ended',
      };
      throw new LjprofError(code, `${message}, before any object`, { source, offset });
    }
    const warnings: Warning[] = [];
    if (loss) {
      const message = `${loss.message}; the objects before that are shown, so every amount is a lower bound`;
      warnings.push({ code: loss.code, message, source });
    } else if (this.excess + this.rest.length > 0) {
      const message = `${formatBytes(this.excess + this.rest.length)} after the snapshot's end were not read`;
      warnings.push({ code: 'damaged', message, source });
    }
    return {
      ...buildGraph(survey, this.pieces.splice(0)),
      facts: survey.facts,
      complete: !loss && survey.facts.get('stoppedBy') === 'done',
      warnings,
    };
  }

  /** The length of the header, or -1 if it is not whole yet. */
  private readHeader(bytes: Uint8Array): number {
    const { source } = this;
    const head = String.fromCharCode(...bytes.subarray(0, MOST_HEADER_BYTES));
    if (!head.includes('\n') && head.length < MOST_HEADER_BYTES) return -1;
    const [header, version, carriageReturn] =
      new RegExp(`^${SNAPSHOT_MARK}(\\d+)(\r?)\n`).exec(head) ?? [];
    if (!header) throw new LjprofError('not-a-dump', 'this is not a heap snapshot', { source });
    if (carriageReturn) {
      const message =
        'the snapshot was copied as text, which changed its line ends; copy it as binary';
      throw new LjprofError('damaged', message, { source });
    }
    if (!(Number(version) >= 1 && Number(version) <= VERSION)) {
      const message = `this is version ${version} of heap snapshots, and this ljprof reads up to version ${VERSION}; upgrade ljprof`;
      throw new LjprofError('unknown-version', message, { source });
    }
    this.survey.dialect.version = Number(version);
    return header.length;
  }

  private checkLimits(): void {
    const { survey, source } = this;
    const limits = [
      [survey.ids.size, MOST_OBJECTS, 'objects'],
      [survey.references, MOST_REFERENCES, 'references'],
      [survey.definitions, MOST_DEFINITIONS, 'names'],
      [this.offset, MOST_BYTES, 'bytes'],
    ] as const;
    for (const [count, most, what] of limits) {
      if (count <= most) continue;
      const message = `the snapshot is past the limit of ${formatCount(most)} ${what}`;
      throw new LjprofError('over-limit', message, { source });
    }
  }
}
