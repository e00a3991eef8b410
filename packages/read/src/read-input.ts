import { findLateDump, foreignFileError, kindOfFile } from '@ljprof/base';
import { inputsOf, type Profile } from '@ljprof/profile';
import type { Peeked } from './bytes/peek';
import type { ReadContext } from './input/context';
import type { Input, StoredInput } from './input/input';
import { withInput } from './input/with-input';
import { readDump } from './read-dump';

/** Each reader but that of dumps is loaded by the first input that needs it. */
async function readByKind(
  { head, chunks }: Peeked,
  { name, layers }: Input,
  context: ReadContext,
): Promise<Profile> {
  switch (kindOfFile(head)) {
    case 'dump':
      return readDump(chunks, { ...context, name }, context.nameFrames);
    case 'recording':
      return (await import('./recording/read-recording')).readRecording(chunks, name, context);
    case 'samples':
      return (await import('./recording/read-recording')).readAgentFile(chunks, name, context);
    case 'pprof':
      if (findLateDump(head) > 0) throw foreignFileError(head, name);
      return (await import('./pprof/read-pprof')).readPprof(chunks, name, context);
    case 'snapshot':
      return (await import('./recording/read-snapshot')).readSnapshot(chunks, name, context);
    case 'tar':
      return (await import('./archive/read-archive')).readArchive(chunks, name, context, (member) =>
        readInput({ ...member, layers: layers + 1 }, context),
      );
    default:
      return (await import('./folded/read-folded')).readFolded(chunks, name, context);
  }
}

/** A recording knows its interval, and all else takes the one that was given. */
function withInterval(profile: Profile, interval: number | undefined): Profile {
  if (interval === undefined || profile.kind !== 'cpu') return profile;
  const inputs = inputsOf(profile).map((input) => ({
    ...input,
    interval: input.interval ?? interval,
  }));
  const isShared = inputs.every((input) => input.interval === inputs[0].interval);
  return { ...profile, inputs, ...(isShared && { interval: inputs[0].interval }) };
}

/** Bytes of any kind that ljprof reads, as a profile with named frames. */
export function readInput(stored: StoredInput, context: ReadContext): Promise<Profile> {
  return withInput(stored, context, async (bytes, input) => {
    const profile = await readByKind(bytes, input, context);
    const inputs = inputsOf(profile).map((each) =>
      each.name === input.name && !input.isWhole ? { ...each, complete: false } : each,
    );
    return withInterval({ ...profile, inputs }, context.interval);
  });
}
