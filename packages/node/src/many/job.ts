import { type ErrorCode, LjprofError } from '@ljprof/base';
import { type Profile, type ProfileKind, ProfileMerger } from '@ljprof/profile';
import { nameOf, type Source } from '../input/source';
import { type ReadOptions, readProfile } from '../reading/read-profile';
import type { Queue } from './queue';

/** An `LjprofError` as plain data, since an error loses its class and fields between threads. */
export interface Failure {
  readonly code: ErrorCode;
  /** The message, less the source in front. */
  readonly reason: string;
  readonly source?: string;
  readonly offset?: number;
  /** If not, the input is skipped. */
  readonly isFatal: boolean;
}

/** What became of one input. Those that are not paths have negative numbers, and come first. */
export interface Outcome {
  readonly index: number;
  readonly name: string;
  readonly kind?: ProfileKind;
  readonly isTooShortForLeaks?: boolean;
  readonly isFoldedText?: boolean;
  readonly failure?: Failure;
}

export interface JobResult {
  readonly outcomes: readonly Outcome[];
  readonly profile?: Profile;
}

/** These lie in the options, and so would recur with every input. */
const FATAL_CODES: readonly ErrorCode[] = ['bad-option', 'bad-binary'];

/** One thread's share of the work: it reads one input at a time, and keeps only their sum. */
export class Job {
  private readonly outcomes: Outcome[] = [];
  private merger?: ProfileMerger;
  private kind?: ProfileKind;

  constructor(
    private readonly queue: Queue,
    private readonly options: ReadOptions,
    private readonly onBytes?: (count: number) => void,
  ) {}

  /** Reads the `local` inputs, and then paths until the queue has no more. */
  async run(paths: readonly string[], local: readonly Source[] = []): Promise<JobResult> {
    for (const [index, source] of local.entries()) await this.read(source, index - local.length);
    for (let index = this.queue.take(); index !== undefined; index = this.queue.take()) {
      await this.read(paths[index], index);
    }
    return { outcomes: this.outcomes, profile: this.merger?.finish() };
  }

  private async read(source: Source, index: number): Promise<void> {
    const name = nameOf(source);
    let counted = 0;
    const onProgress: ReadOptions['onProgress'] = ({ bytesRead }) => {
      this.onBytes?.(bytesRead - counted);
      counted = bytesRead;
    };
    try {
      const profile = await readProfile(source, { ...this.options, onProgress });
      this.add(profile);
      const isTooShortForLeaks = profile.heap?.leaks.conclusive === false;
      this.outcomes.push({
        index,
        name,
        kind: profile.kind,
        isTooShortForLeaks,
        isFoldedText: profile.dumps.length === 0,
      });
    } catch (error) {
      if (!(error instanceof LjprofError)) throw error;
      const failure = this.failureOf(error, name);
      if (failure.isFatal) this.queue.stop();
      this.outcomes.push({ index, name, failure });
    }
  }

  private add(profile: Profile): void {
    this.queue.noteKind(profile.kind);
    this.kind ??= profile.kind;
    if (this.merger === undefined) this.merger = new ProfileMerger(profile);
    else if (profile.kind === this.kind) this.merger.add(profile);
  }

  private failureOf({ code, message, source, offset }: LjprofError, name: string): Failure {
    const reason = source === undefined ? message : message.slice(`${source}: `.length);
    // A fault in another file, such as a source root, is not mended by skipping this one.
    const isElsewhere = source !== undefined && source !== name;
    const isFatal = this.options.strict === true || isElsewhere || FATAL_CODES.includes(code);
    return { code, reason, source, offset, isFatal };
  }
}
