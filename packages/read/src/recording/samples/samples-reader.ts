// The text that the agent and the sampler write. docs/recording-format.md describes it.

import { formatPlural, LjprofError, type Warning } from '@ljprof/base';
import type { NativeSymbol } from '@ljprof/dump';
import { OWN_METRICS, type Profile } from '@ljprof/profile';
import { unescapeBytes, unescapeText } from '../escapes';
import {
  FORMAT_VERSION,
  MOST_DEFINITIONS,
  MOST_LINE_LENGTH,
  MOST_SOURCE_BYTES,
  MOST_SOURCES,
  newerVersion,
} from '../limits';
import { type Description, timeOf } from '../manifest';
import { ClockTime } from './clock-time';
import { Facts } from './facts';
import { JIT_WORDS, JitLines } from './jit-lines';
import { Places } from './places';
import { orderOfTallies, Tally } from './tally';
import { ThreadBudget } from './thread-budget';
import { TurnFinder } from './turns';

const FIRST_LINE = /^ljprof samples (\d+)$/;
const SAMPLE = /^sample (\d{1,12}) (\d{1,9}) (\d{1,15}) (\d{1,15}) (?:(-|-?\d{1,12}\.\d) )?/;
const DEFINITION = /^(chunk|function|builtin|marker|request|native|fiber|stack) (\d{1,9})(?: |$)/;
const CUT = /^(\d{1,12}) (\d{1,15})$/;
/** jit.profile reports the ticks of one long C call together. They are spread over its time in at most this many entries. */
const MOST_PIECES = 64;

export interface SamplesOptions {
  readonly name: string;
  /** Set it to false to keep no `order`. */
  readonly order?: boolean;
  /** Keep a native frame for each address. */
  readonly exactAddresses?: boolean;
}

export interface Samples {
  /** With plain names. */
  readonly profile: Profile;
  /** Adds the stalls and the still fibers to that profile, once its frames have their names. */
  readonly withFindings: (named: Profile) => Profile;
  readonly about: Description;
  /** By `Frame.file`. */
  readonly sources: ReadonlyMap<string, string>;
  /** The native functions that the samples are in. Only the sampler has any. */
  readonly symbols?: () => Iterable<NativeSymbol>;
}

export class SamplesReader {
  private readonly decoder = new TextDecoder();
  /** The first line gives their version. */
  private places!: Places;
  private readonly budget = new ThreadBudget();
  private readonly turns = new TurnFinder();
  private samples!: Tally;
  private clock!: ClockTime;
  private readonly facts = new Facts();
  private readonly jit = new JitLines((id) => this.places.frameOf(id));
  private readonly sources = new Map<string, string>();
  private unfinishedLine = '';
  private lineNumber = 0;
  private lastTurn = '';
  private badLines = 0;
  private firstBadLine = 0;
  private linesAfterEnd = 0;
  private definitions = 0;
  private sourceBytes = 0;
  private time = 0;
  private hasBegun = false;
  private cpuMicroseconds = 0;

  constructor(private readonly options: SamplesOptions) {}

  push(bytes: Uint8Array): void {
    const lines = this.decoder.decode(bytes, { stream: true }).split(/\r\n?|\n/);
    lines[0] = this.unfinishedLine + lines[0];
    this.unfinishedLine = lines.pop() as string;
    for (const line of lines) this.take(line);
    if (this.unfinishedLine.length > MOST_LINE_LENGTH)
      throw this.overLimit(`line ${this.lineNumber + 1} is longer than 16 MiB`);
  }

  end(): Samples {
    // Any other line may have lost its end, which in a sample is its outermost callers.
    if (this.unfinishedLine.startsWith('end ')) this.take(this.unfinishedLine);
    const { name } = this.options;
    if (!this.places) throw new LjprofError('cut', 'it ends in its first line', { source: name });

    const { frames, stacks, rows } = this.places;
    const about = this.facts.describe();
    const duration = Math.max(
      (about.duration ?? 0) - this.clock.origin,
      this.time + 1,
      this.clock.length,
    );
    const { startTime = 0, interval = 0 } = about;
    const { tallies, findings } = this.clock.finish(
      { duration, startTime, interval },
      this.facts.isSampler,
    );
    const metrics = ['samples', ...tallies.map(({ metric }) => metric)];
    rows.keepMetrics([...OWN_METRICS.keys()].filter((metric) => metrics.includes(metric)));
    const losses = this.losses();
    const measured = rows.finish();
    const cause = about.errors
      ? 'the agent failed'
      : 'the process was idle, or was recorded too briefly';
    const message = `the recording has no samples: ${cause}`;
    const isEmpty = Object.values(measured.values).every((column) => !column?.some(Boolean));
    const turns = this.turns.finish(about.startTime ?? 0);
    const profile: Profile = {
      kind: 'cpu',
      frames: frames.frames,
      stacks: stacks.finish(),
      ...measured,
      order: orderOfTallies([this.samples, ...tallies], duration),
      dumps: [],
      inputs: [
        {
          name,
          format: 'recording',
          complete: losses.length === 0,
          samplesVersion: this.places.version,
          turns,
          ...this.facts.ofSampler(),
          ...this.jit.finish(about.interval),
        },
      ],
      warnings: isEmpty ? [...losses, { code: 'empty', message, source: name }] : losses,
    };
    // Only Tarantool has an event loop, and version 1 does not say when it turned.
    const hasLoop =
      this.places.version > 1 &&
      (this.clock.hasTurned || about.serverVersion?.startsWith('Tarantool'));
    return {
      profile,
      withFindings(named) {
        const found = findings(profile, named);
        const { runningFiber } = found;
        return {
          ...named,
          inputs: named.inputs?.map((input) => ({
            ...input,
            ...(hasLoop ? found : runningFiber && { runningFiber }),
          })),
        };
      },
      about: { ...about, duration, cpuTime: this.cpuMicroseconds / 1000 },
      symbols: about.engine === 'sampler' ? () => this.places.natives.inAddressOrder() : undefined,
      sources: this.sources,
    };
  }

  private losses(): Warning[] {
    const losses: Warning[] = [];
    const lose = (code: string, message: string): unknown =>
      losses.push({ code, message, source: this.options.name });
    if (this.badLines > 0) {
      const count = formatPlural(this.badLines, 'damaged line');
      lose('damaged', `left out ${count} of the samples; the first is line ${this.firstBadLine}`);
    }
    if (this.linesAfterEnd > 0) {
      const count = formatPlural(this.linesAfterEnd, 'line');
      lose('damaged', `left out ${count} after the end; give each recording as a file of its own`);
    }
    if (!this.facts.hasEnded) {
      const seconds = (this.time / 1000).toFixed(1);
      lose('cut', `the recording is cut short; the samples of its first ${seconds} s are kept`);
    }
    return losses;
  }

  private take(text: string): void {
    this.lineNumber++;
    const line = text.trimEnd();
    if (line === '') return;
    if (!this.places) this.begin(line);
    else if (this.facts.hasEnded) this.linesAfterEnd++;
    else if (!this.takeSample(line) && !this.takeOther(line) && this.badLines++ === 0)
      this.firstBadLine = this.lineNumber;
  }

  private begin(line: string): void {
    const { name: source } = this.options;
    const version = Number(FIRST_LINE.exec(line)?.[1]);
    if (version > FORMAT_VERSION) throw newerVersion("the agent's samples", version, source);
    if (!(version >= 1))
      throw new LjprofError('damaged', 'the samples do not start with their version', { source });
    this.places = new Places(version, this.options.exactAddresses);
    this.samples = new Tally('samples', this.places.rows, this.options.order !== false);
    this.clock = new ClockTime(this.places, this.options.order !== false);
  }

  private takeSample(line: string): boolean {
    const match = SAMPLE.exec(line);
    if (!match) return false;
    const [time, ticks, own, others] = [
      +match[1] - this.clock.origin,
      +match[2],
      +match[3],
      +match[4],
    ];
    const place =
      (ticks > 0 || this.places.version > 1) && this.places.placeOf(line.slice(match[0].length));
    if (!place) return ticks === 0 && this.places.version === 1;

    const wall = Math.max(0, time - this.time);
    const { row, fiber } = place;
    const { interval = 0, isSampler } = this.facts;
    const turnedAt = match[5] > '-' ? Number(match[5]) - this.clock.origin : undefined;
    const addToClock = (counted: number): void =>
      this.clock.addSample(
        row,
        { time: this.time, turn: turnedAt, gap: wall, cpu: counted * interval, own: own / 1000 },
        interval,
        isSampler,
      );
    this.hasBegun = true;
    this.time += wall;
    this.cpuMicroseconds += own + others;
    if (ticks === 0) {
      addToClock(0);
      return true;
    }
    // Version 2 says when the event loop last turned.
    const turn = `${match[5]} ${fiber}`;
    const held = place.held || (match[5] > '-' && turn === this.lastTurn);
    this.lastTurn = turn;
    const inLua = this.budget.charge(ticks, fiber !== undefined, own, others, wall * 1000);
    if (this.places.version > 1) addToClock(inLua);
    if (fiber !== undefined) this.turns.add(this.time, inLua, fiber, held);
    if (inLua > 0) this.count(row, inLua, wall);
    if (inLua < ticks) this.count(this.places.outside.row, ticks - inLua, inLua > 0 ? 0 : wall);
    return true;
  }

  /** The ticks fell one after another, up to now, and within the last `span` milliseconds. */
  private count(row: number, ticks: number, span: number): void {
    if (this.facts.isSampler) {
      // The thread was seen once, however many ticks that counts for.
      if (ticks > 1) this.places.rows.add(row, 'squaredTicks', ticks * (ticks - 1));
      return this.samples.add(row, this.time - (ticks - 1) * (this.facts.interval ?? 0), ticks);
    }
    const step = Math.min(this.facts.interval ?? 0, span / ticks);
    const piece = Math.ceil(ticks / MOST_PIECES);
    for (let left = ticks; left > 0; left -= piece) {
      const count = Math.min(piece, left);
      this.samples.add(row, this.time - Math.floor((left - count) * step), count);
    }
  }

  private takeOther(line: string): boolean {
    const [word] = line.split(' ', 1);
    const rest = line.slice(word.length + 1);
    if (JIT_WORDS.includes(word)) return this.jit.take(word, rest);
    if (word === 'source') return this.takeSource(rest);
    if (word === 'cut') return this.takeCut(rest);
    const [definition, kind, id] = DEFINITION.exec(line) ?? [];
    const isNew = definition || word === 'symbol' || this.facts.isNewThread(word, rest);
    if (isNew && ++this.definitions > MOST_DEFINITIONS)
      throw this.overLimit('it defines over 2,000,000 chunks, frames, symbols, fibers and threads');
    if (definition) return this.places.define(kind, id, line.slice(definition.length));
    if (word === 'symbol') return this.places.natives.define(rest);
    return this.clock.take(word, rest) ?? this.facts.take(word, rest);
  }

  /** A recording that has dropped its first stretches begins at the first cut that is left. */
  private takeCut(rest: string): boolean {
    const [time, clock] = CUT.exec(rest)?.slice(1).map(Number) ?? [];
    if (timeOf(clock) === undefined) return false;
    if (!this.hasBegun) [this.clock.origin, this.facts.startTime] = [time, clock];
    return (this.hasBegun = true);
  }

  private takeSource(fileAndText: string): boolean {
    const space = fileAndText.indexOf(' ');
    if (space < 0) return false;
    const bytes = unescapeBytes(fileAndText.slice(space + 1));
    this.sourceBytes += bytes.length;
    if (this.sourceBytes <= MOST_SOURCE_BYTES && this.sources.size < MOST_SOURCES)
      this.sources.set(unescapeText(fileAndText.slice(0, space)), new TextDecoder().decode(bytes));
    return true;
  }

  private overLimit(message: string): LjprofError {
    return new LjprofError('over-limit', message, { source: this.options.name });
  }
}
