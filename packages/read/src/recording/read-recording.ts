import type { Profile } from '@ljprof/profile';
import { nameFromTexts } from '@ljprof/symbolizer';
import type { Chunks } from '../bytes/chunks';
import type { Namer, ReadContext } from '../input/context';
import { readDump } from '../read-dump';
import { describeProfile } from './describe';
import { openRecording } from './open-recording';
import type { OpenRecording } from './recording-parts';
import { type Samples, SamplesReader } from './samples/samples-reader';

async function readSamples(chunks: Chunks, name: string, { order }: ReadContext): Promise<Samples> {
  const reader = new SamplesReader({ name, order });
  for await (const chunk of chunks) reader.push(chunk);
  return reader.end();
}

/** What `start` of the agent writes in its default mode: samples, with their sources. */
export async function readAgentFile(
  chunks: Chunks,
  name: string,
  context: ReadContext,
): Promise<Profile> {
  const { profile, about, sources } = await readSamples(chunks, name, context);
  const named = await context.nameFrames(nameFromTexts(profile, sources, name));
  return describeProfile(named, about, name);
}

/** A `.ljprof` archive. */
export async function readRecording(
  chunks: Chunks,
  name: string,
  context: ReadContext,
): Promise<Profile> {
  return readOpenRecording(await openRecording(chunks, name), name, context);
}

export async function readOpenRecording(
  { manifest, sources, data, warnings }: OpenRecording,
  name: string,
  context: ReadContext,
): Promise<Profile> {
  const nameFrames: Namer = (profile, symbols) =>
    context.nameFrames(nameFromTexts(profile, sources, name), symbols);
  const profile =
    manifest.engine === 'jit.profile'
      ? await nameFrames((await readSamples(data, name, context)).profile)
      : await readDump(
          data,
          { ...context, name, collected: manifest.collected || context.collected },
          nameFrames,
        );
  const described = describeProfile(profile, manifest, name);
  return { ...described, warnings: [...warnings, ...described.warnings] };
}
