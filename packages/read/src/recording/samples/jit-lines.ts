import {
  type FlushCause,
  type Frame,
  type JitFacts,
  type LineBlocker,
  locationKey,
  type LuaLine,
  type TraceSource,
} from '@ljprof/profile';
import { unescapeText } from '../escapes';

const STATUS = /^(on|off)( flushes)?$/;
const BLOCKER = /^(\d{1,9}) (\d{1,9}) (recorded|inferred) ([a-z-]{1,40})(?: (.{1,300}))?$/;
const FLUSH = /^(\d{1,12}) (\d{1,9}) (maxtrace|maxmcode|limit|other) (\d{1,10})$/;
const TRACES = /^(\d{1,9}) (\d{1,9})$/;
/** Takes back a line's earlier blocker. */
const NO_CAUSE = 'none';
/** Flushes that come within this many intervals may have had another between them. */
const CLOSE_FLUSHES = 3;

export const JIT_WORDS: readonly string[] = ['jit', 'blocker', 'flush', 'traces'];

/** The lines of a samples file that tell of the compiler. */
export class JitLines {
  private isOn?: boolean;
  private seesFlushes = false;
  private readonly blockers = new Map<string, LineBlocker>();
  private readonly causes = new Map<string, FlushCause>();
  private readonly sources = new Map<string, TraceSource>();
  private traces = 0;
  private lastFlush = -Infinity;
  private shortestGap = Infinity;

  /** `frameOf` gives the frame that has a number, and its line. */
  constructor(private readonly frameOf: (id: string) => readonly [Frame, number] | undefined) {}

  /** Takes a line as its first word and the rest. False if it makes no sense. */
  take(word: string, rest: string): boolean {
    if (word === 'blocker') return this.takeBlocker(rest);
    if (word === 'flush') return this.takeFlush(rest);
    if (word === 'traces') return this.takeTraces(rest);
    const [whole, status, flushes] = STATUS.exec(rest) ?? [];
    if (whole) this.isOn = status === 'on';
    this.seesFlushes ||= Boolean(flushes);
    return Boolean(whole);
  }

  finish(interval = 0): { jit?: JitFacts } {
    if (this.isOn === undefined) return {};
    const flushes = {
      causes: [...this.causes.values()],
      isLowerBound: this.shortestGap <= CLOSE_FLUSHES * interval,
      traces: this.traces,
      sources: [...this.sources.values()],
    };
    const blockers = [...this.blockers.values()];
    return { jit: { isOn: this.isOn, blockers, ...(this.seesFlushes && { flushes }) } };
  }

  private locationOf(id = ''): LuaLine | undefined {
    const [{ kind, file, functionLine = 0 }, line = 0] = this.frameOf(id) ?? [{} as Frame];
    return kind === 'lua' && file !== undefined ? { file, functionLine, line } : undefined;
  }

  private takeBlocker(text: string): boolean {
    const [, id, atId, knowledge, cause, detail] = BLOCKER.exec(text) ?? [];
    const [location, at] = [this.locationOf(id), this.locationOf(atId)];
    if (!location || (!at && cause !== NO_CAUSE)) return false;
    if (!at) this.blockers.delete(locationKey(location));
    else
      this.blockers.set(locationKey(location), {
        location,
        at,
        cause,
        ...(detail && { detail: unescapeText(detail) }),
        inferred: knowledge === 'inferred',
      });
    return true;
  }

  private takeFlush(text: string): boolean {
    const [whole, time, traces, word, limit] = FLUSH.exec(text) ?? [];
    if (!whole) return false;
    const cause = word as FlushCause['cause'];
    const flushes = (this.causes.get(cause)?.flushes ?? 0) + 1;
    this.causes.set(cause, { cause, ...(+limit > 0 && { limit: +limit }), flushes });
    this.traces += +traces;
    this.shortestGap = Math.min(this.shortestGap, +time - this.lastFlush);
    this.lastFlush = +time;
    return true;
  }

  private takeTraces(text: string): boolean {
    const [, id = '', count] = TRACES.exec(text) ?? [];
    const location = this.locationOf(id);
    if (!location) return false;
    const isFromStrings = location.file.startsWith('[string ');
    const key = isFromStrings ? '' : locationKey({ ...location, line: 0 });
    const known = this.sources.get(key) ?? { location, isFromStrings, traces: 0 };
    this.sources.set(key, { ...known, traces: known.traces + +count });
    return true;
  }
}
