// Pyroscope's v2 storage counts a part that is pushed twice double, until it has compacted the two. So where a part
// may be there already, the server is asked.

import type { Dispatcher } from 'undici';
import { query } from './request';
import type { Target } from './target';

/** What tells a part from all others. */
export interface PartIdentity {
  /** Its date, in milliseconds since 1970. */
  readonly time: number;
  /** One of its types, such as `process_cpu:samples:count:cpu:nanoseconds`, and its total of that. */
  readonly profileType: string;
  readonly total: number;
  /** The values of its samples' label `instance`. */
  readonly instances: readonly string[];
}

interface SeriesReply {
  readonly labelsSet?: readonly { readonly labels: readonly { readonly name: string }[] }[];
}

const SAMPLE_LABELS = ['vm_state', 'callers', 'instance'];

const matcher = (name: string, operator: string, value: string): string =>
  `${name.includes('.') ? JSON.stringify(name) : name}${operator}${JSON.stringify(value)}`;

/** True if the server has this total under the same labels and millisecond. False too if it does not say. */
export async function isStored(
  { time, profileType, total, instances }: PartIdentity,
  target: Target,
  dispatcher: Dispatcher,
  signal?: AbortSignal,
): Promise<boolean> {
  const given = target.labels.map(({ name }) => name);
  const matchers = target.labels.map(({ name, value }) => matcher(name, '=', value));
  const anyInstance = instances
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    .join('|');
  if (!given.includes('instance')) matchers.push(matcher('instance', '=~', anyInstance));
  const ask = (method: string, fields: object): Promise<unknown> =>
    query(target, dispatcher, method, { start: time, end: time, ...fields }, signal);

  try {
    const { labelsSet = [] } = (await ask('Series', {
      matchers: [`{${matchers.join()}}`],
    })) as SeriesReply;
    if (labelsSet.length === 0) return false;
    // A series with a label more is another push's.
    for (const name of new Set(
      labelsSet.flatMap(({ labels }) => labels.map((label) => label.name)),
    ))
      if (!name.startsWith('__') && ![...given, ...SAMPLE_LABELS].includes(name))
        matchers.push(matcher(name, '=', ''));
    const asked = {
      profileTypeID: profileType,
      labelSelector: `{${matchers.join()}}`,
      maxNodes: 1,
    };
    const reply = (await ask('SelectMergeStacktraces', asked)) as {
      flamegraph?: { total?: string };
    };
    return Number(reply.flamegraph?.total) === total;
  } catch {
    // Credentials that may push need not be allowed to query.
    signal?.throwIfAborted();
    return false;
  }
}
