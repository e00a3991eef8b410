import { randomUUID } from 'node:crypto';
import { formatCount, millisecondsIn } from '@ljprof/base';
import { PprofEncoder } from '@ljprof/formats';
import {
  chosenInfo,
  LEFT_OUT,
  type MetricInfo,
  type Profile,
  shortenStacks,
} from '@ljprof/profile';
import type { Dispatcher } from 'undici';
import { openConnections } from './connections';
import type { PushOptions } from './options';
import { splitProfile } from './parts';
import { type Failure, post } from './request';
import { MOST_INSTANCES, OTHER_INSTANCES, withFewLabels } from './sample-labels';
import { isStored, type PartIdentity } from './stored-parts';
import { type Target, targetOf } from './target';

/** Pyroscope cuts a deeper stack's innermost frames, which gives its value to the wrong function. */
const MAX_DEPTH = 1000;

export type Warn = (code: string, message: string) => void;

/** One request, with a part of a profile. */
export interface PushRequest extends PartIdentity {
  /** `push.v1.PushRequest`, in protobuf's JSON form. */
  readonly body: string;
  /** The part's size uncompressed, which is what the server's limits count. */
  readonly bytes: number;
  /** Whether the same profile would get the same date at another push. */
  readonly hasOwnTime: boolean;
}

/** The first millisecond that no part has been dated at, of those that have no date of their own. */
let firstFreeTime = 0;

/** When a recording, or the range that is left of it, began. */
function startOf({ startTime, order }: Profile): number | undefined {
  return startTime && startTime + (order?.axis === 'clock' ? order.from : 0);
}

/** What Pyroscope files a profile under, by its default metric: time that piles up, or an amount. */
function seriesName({ adds, unit }: MetricInfo): string {
  const isTime = unit === 'samples' || millisecondsIn(unit) !== undefined;
  return isTime && adds === 'flow' ? 'process_cpu' : 'memory';
}

/** Sends profiles to one service of one Pyroscope. */
export class Pusher {
  private readonly target: Target;
  private readonly dispatcher: Dispatcher;

  constructor(private readonly options: PushOptions) {
    this.target = targetOf(options);
    this.dispatcher = openConnections(this.target.url);
  }

  get origin(): string {
    return this.target.url.origin;
  }

  /** The requests that hold all of a profile; none for an empty one. */
  prepare(profile: Profile, warn: Warn = () => undefined): PushRequest[] {
    const fitted = this.fitted(profile, warn);
    const encoder = new PprofEncoder(fitted, {
      interval: this.options.interval,
      metric: this.options.metric,
      assumesInterval: false,
    });
    const ownTime = this.options.time ?? startOf(profile);
    const time = Math.floor(ownTime ?? Math.max(Date.now(), firstFreeTime));
    const parts = splitProfile(encoder, time);
    if (ownTime === undefined) firstFreeTime = time + parts.length;
    if (parts.length > 0 && !encoder.hasCpuTime && profile.values.samples)
      warn(
        'no-interval',
        "the samples' interval is not known, so they are sent with no CPU time; give it with --interval",
      );

    const name = seriesName(chosenInfo(profile));
    const labels = [
      { name: '__name__', value: name },
      // Otherwise the server takes alloc_* for running totals, and drops the first that it sees.
      { name: '__delta__', value: 'false' },
      ...this.target.labels,
    ];
    return parts.map(({ gzipped, bytes, rows }, index) => {
      const samples = [{ ID: randomUUID(), rawProfile: gzipped.toString('base64') }];
      const { type, total } = encoder.firstTotal(rows);
      return {
        body: JSON.stringify({ series: [{ labels, samples }] }),
        bytes,
        time: time + index,
        hasOwnTime: ownTime !== undefined,
        profileType: `${name}:${type}`,
        total,
        instances: [...new Set(Array.from(rows, (row) => fitted.rows.instance?.[row] ?? ''))],
      };
    });
  }

  /** One try. Nothing is returned for success, and only `signal` makes it throw. */
  send({ body }: PushRequest, signal?: AbortSignal): Promise<Failure | undefined> {
    return post(this.target, this.dispatcher, body, signal);
  }

  /** Whether the server has this part already. False too if it does not say. */
  isStored(part: PushRequest, signal?: AbortSignal): Promise<boolean> {
    return isStored(part, this.target, this.dispatcher, signal);
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  private fitted(profile: Profile, warn: Warn): Profile {
    const shortened = shortenStacks(profile, MAX_DEPTH);
    if (shortened !== profile) {
      const rule = `Pyroscope keeps ${formatCount(MAX_DEPTH)} frames of a stack`;
      warn('deep-stacks', `${rule}, so deeper ones are sent with ${LEFT_OUT} for their middle`);
    }
    const labelled = withFewLabels(
      shortened,
      this.target.labels.map(({ name }) => name),
    );
    if (labelled.rows.instance?.includes(OTHER_INSTANCES))
      warn(
        'many-instances',
        `only the ${MOST_INSTANCES} busiest instances keep their names; the rest are sent as ${OTHER_INSTANCES}`,
      );
    return labelled;
  }
}
