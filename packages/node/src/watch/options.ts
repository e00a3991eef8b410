import { LjprofError, printable, type Warning } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import { type Address, type PushOptions, targetOf } from '@ljprof/remote';
import { checkRecordOptions, DEFAULTS, type RecordOptions } from '../record/options';

export const DEFAULT_EVERY = 15;
const [LEAST_EVERY, MOST_EVERY] = [0.01, 3600];

/** What to watch, and where its windows go. */
export interface WatchOptions extends Pick<
  RecordOptions,
  'interval' | 'inProcess' | 'sources' | 'fullSource' | 'user' | 'password'
> {
  /** The seconds that a window lasts; 15 by default. */
  readonly every?: number;
  /** A folder that gets a `.ljprof` file for each window. It is made if need be. */
  readonly output?: string;
  /** The seconds after which those files are deleted. Without it, none is. */
  readonly keep?: number;
  /** A Pyroscope that gets each window. */
  readonly push?: Pick<
    PushOptions,
    'url' | 'service' | 'labels' | 'tenant' | 'credentials' | 'timeout'
  >;
  /** Ends the current windows early. They are stored and given, and then the iterator ends. */
  readonly signal?: AbortSignal;
  /** Told when a server or a store fails or comes back, and of every window that is dropped. */
  readonly onWarning?: (warning: Warning) => void;
}

/** What one server did in one window. */
export interface ProfileWindow {
  /** As it was given, less its user and password. */
  readonly address: string;
  /** By the server's clock, in milliseconds since 1970. */
  readonly startTime: number;
  /** In milliseconds. */
  readonly duration: number;
  readonly profile: Profile;
  /** Its file in the `output` folder, unless that could not be written yet. */
  readonly path?: string;
}

export function checkWatchOptions(addresses: readonly Address[], options: WatchOptions): void {
  const refuse = (message: string): never => {
    throw new LjprofError('bad-option', printable(message));
  };
  const { every = DEFAULT_EVERY, interval = DEFAULTS.interval, keep, output, push } = options;
  if (addresses.length === 0) refuse('name at least one server to watch');
  checkRecordOptions({ interval }, addresses[0]);
  const targets = addresses.map(({ target }) => JSON.stringify(target));
  const repeated = addresses.find((_, at) => targets.indexOf(targets[at]) < at);
  if (repeated) refuse(`${repeated.label} is given twice, and would be counted twice`);
  if (!(typeof every === 'number' && every >= LEAST_EVERY && every <= MOST_EVERY))
    refuse(`a window must last from ${LEAST_EVERY} to ${MOST_EVERY} seconds`);
  if (1000 * every < interval) refuse('a window must last at least as long as the interval');
  if (output === '' || output === '-' || output?.endsWith('.ljprof'))
    refuse(`each window gets a file, so the output is a folder, not "${output}"`);
  if (keep !== undefined && output === undefined)
    refuse('only files are kept, so keep needs an output folder');
  if (keep !== undefined && !(keep >= every)) refuse('files must be kept for at least one window');
  if (push) targetOf(push);
  if (push?.labels?.instance !== undefined && addresses.length > 1)
    refuse('the label instance tells the servers apart, so it cannot be given for several');
}
