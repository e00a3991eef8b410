import { SnapshotReader, snapshotProfile } from '@ljprof/heap';
import type { Profile } from '@ljprof/profile';
import type { Chunks } from '../bytes/chunks';
import type { ReadContext } from '../input/context';
import { describeProfile } from './describe';
import { type Description, timeOf } from './manifest';

/** A heap snapshot's stream: the agent's file, or with its `manifest` the data of a recording. */
export async function readSnapshot(
  chunks: Chunks,
  name: string,
  context: ReadContext,
  manifest?: Description,
): Promise<Profile> {
  const reader = new SnapshotReader(name);
  for await (const chunk of chunks) reader.push(chunk);
  const snapshot = reader.end();
  const { facts, complete, warnings } = snapshot;
  const text = (fact: string): string | undefined => facts.get(fact)?.toString();
  const about: Description = {
    engine: 'heap',
    serverVersion: text('server'),
    instance: text('instance'),
    startTime: timeOf(facts.get('startTime')),
    duration: timeOf(facts.get('duration')),
    stoppedBy: text('stoppedBy'),
    ...manifest,
  };
  const profile = describeProfile(snapshotProfile(snapshot, name), about, name);
  const message = 'the walk was stopped before its end, so every amount is a lower bound';
  const stopped = complete || warnings.length > 0 ? [] : [{ code: 'cut', message, source: name }];
  return {
    ...profile,
    warnings: [...profile.warnings, ...stopped],
    ...(context.heapGraph && { heapGraph: snapshot.graph }),
  };
}
