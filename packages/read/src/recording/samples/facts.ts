import type { InputInfo } from '@ljprof/profile';
import { unescapeText } from '../escapes';
import { type Description, timeOf } from '../manifest';

const NUMBERS = ['start', 'interval', 'end'];
const TEXTS = ['engine', 'server', 'instance', 'fallback', 'stopped'];
const COUNT_AND_TEXT = /^(\d{1,15})(?: (.*))?$/;
const PAUSES = /^(\d{1,15}) (\d{1,15}) (\d{1,15})$/;

const textOf = (escaped = ''): string => unescapeText(escaped.slice(0, 3000));

/** The lines of a samples file that describe the recording as a whole. */
export class Facts {
  private readonly numbers = new Map<string, number>();
  private readonly texts = new Map<string, string>();
  private readonly threads = new Map<string, number>();
  private errors?: Pick<Description, 'errors' | 'firstError'>;
  private pauses?: InputInfo['pauses'];

  get hasEnded(): boolean {
    return this.numbers.has('end');
  }

  get interval(): number | undefined {
    return this.numbers.get('interval') || undefined;
  }

  get isSampler(): boolean {
    return this.texts.get('engine') === 'sampler';
  }

  /** The kept part of the recording starts at this time of day. */
  set startTime(time: number) {
    this.numbers.set('start', time);
  }

  isNewThread(word: string, rest: string): boolean {
    return word === 'thread' && !this.threads.has(textOf(COUNT_AND_TEXT.exec(rest)?.[2]));
  }

  /** Takes a line as its first word and the rest. False if it makes no sense. */
  take(word: string, rest: string): boolean {
    if (TEXTS.includes(word)) return Boolean(this.texts.set(word, textOf(rest)));
    if (NUMBERS.includes(word)) {
      const value = /^\d+$/.test(rest) ? timeOf(Number(rest)) : undefined;
      return value !== undefined && Boolean(this.numbers.set(word, value));
    }
    if (word === 'pauses') {
      const [count, median, percentile99] = PAUSES.exec(rest)?.slice(1).map(Number) ?? [];
      if (count) this.pauses = { count, median: median / 1000, percentile99: percentile99 / 1000 };
      return count !== undefined;
    }
    const [whole, count, escaped] = COUNT_AND_TEXT.exec(rest) ?? [];
    if (!whole || (word !== 'errors' && word !== 'thread')) return false;
    const text = textOf(escaped);
    if (word === 'errors') this.errors = { errors: Number(count), firstError: text };
    else this.threads.set(text, (this.threads.get(text) ?? 0) + Number(count) / 1000);
    return true;
  }

  describe(): Description {
    return {
      engine: this.isSampler ? 'sampler' : 'jit.profile',
      serverVersion: this.texts.get('server'),
      instance: this.texts.get('instance'),
      startTime: this.numbers.get('start'),
      duration: this.numbers.get('end'),
      interval: this.interval,
      stoppedBy: this.texts.get('stopped'),
      fallback: this.texts.get('fallback'),
      ...this.errors,
    };
  }

  ofSampler(): Pick<InputInfo, 'threads' | 'pauses'> {
    const threads = Array.from(this.threads, ([name, cpu]) => ({ name, cpu }));
    return {
      ...(threads.length > 0 && { threads: threads.sort((a, b) => b.cpu - a.cpu) }),
      ...(this.pauses && { pauses: this.pauses }),
    };
  }
}
