import { type ErrorCode, LjprofError } from '@ljprof/base';
import {
  inputsOf,
  type PartialSum,
  type Profile,
  type ProfileKind,
  ProfileMerger,
} from '@ljprof/profile';
import type { InputContext } from '../input/context';
import { isProse } from './strays';

/** An `LjprofError` as plain data, since an error loses its class and fields between threads. */
export interface InputFailure {
  readonly code: ErrorCode;
  /** The message, less the source in front. */
  readonly reason: string;
  readonly source?: string;
  readonly offset?: number;
  /** If not, the input is skipped. */
  readonly isFatal: boolean;
}

/** What became of one input. */
export interface InputOutcome {
  /** Its place among all the inputs. */
  readonly index: number;
  readonly name: string;
  readonly kind?: ProfileKind;
  readonly isFoldedText?: boolean;
  readonly failure?: InputFailure;
}

/** Plain data, so that a thread can send it. */
export interface Gathered {
  readonly outcomes: readonly InputOutcome[];
  /** For each sampling interval, the sum of those that were read. A lone one is as it was read. */
  readonly sums: readonly PartialSum[];
}

/** These lie in the options, and so would recur with every input. */
const FATAL_CODES: readonly ErrorCode[] = ['bad-option', 'bad-binary'];

/** Reads inputs one at a time, and keeps only their sum. */
export class Gathering {
  private readonly outcomes: InputOutcome[] = [];
  private readonly sums = new Map<number | undefined, Profile | ProfileMerger>();
  private kind?: ProfileKind;

  constructor(private readonly context: InputContext) {}

  async add(index: number, name: string, read: () => Promise<Profile>): Promise<InputOutcome> {
    let outcome: InputOutcome;
    try {
      const profile = await read();
      const isFoldedText = inputsOf(profile).every(({ format }) => format === 'folded');
      if (isFoldedText && isProse(name))
        throw new LjprofError('not-a-dump', 'this is a note, not a dump', { source: name });
      this.addProfile(profile);
      outcome = { index, name, kind: profile.kind, isFoldedText };
    } catch (error) {
      if (!(error instanceof LjprofError)) throw error;
      outcome = { index, name, failure: this.failureOf(error, name) };
    }
    this.outcomes.push(outcome);
    return outcome;
  }

  finish(): Gathered {
    const sums = Array.from(this.sums.values(), (sum) =>
      sum instanceof ProfileMerger ? sum.partialSum() : sum,
    );
    return { outcomes: this.outcomes, sums };
  }

  /** One of the other kind is left out here, and is the error of the whole. */
  private addProfile(profile: Profile): void {
    if (profile.kind !== (this.kind ??= profile.kind)) return;
    const sum = this.sums.get(profile.interval);
    if (sum === undefined) return void this.sums.set(profile.interval, profile);
    const merger = sum instanceof ProfileMerger ? sum : new ProfileMerger(sum);
    this.sums.set(profile.interval, merger);
    merger.add(profile);
  }

  private failureOf({ code, message, source, offset }: LjprofError, name: string): InputFailure {
    const reason = source === undefined ? message : message.slice(`${source}: `.length);
    // A fault in another file, such as a source root, is not mended by skipping this one.
    const isElsewhere = source !== undefined && source !== name && !source.startsWith(`${name}/`);
    const isFatal = this.context.strict === true || isElsewhere || FATAL_CODES.includes(code);
    return { code, reason, source, offset, isFatal };
  }
}
