import type { Profile } from '@ljprof/profile';
import { nameFromTexts } from '@ljprof/symbolizer';
import type { Chunks } from '../bytes/chunks';
import type { Namer, ReadContext } from '../input/context';
import { readDump } from '../read-dump';
import { describeProfile } from './describe';
import { type Description, hasSamples } from './manifest';
import { openRecording } from './open-recording';
import type { OpenRecording } from './recording-parts';
import { withoutOwnSites } from './own-sites';
import { type Samples, SamplesReader } from './samples/samples-reader';

async function readSamples(
  chunks: Chunks,
  name: string,
  { order, exactAddresses }: ReadContext,
): Promise<Samples> {
  const reader = new SamplesReader({ name, order, exactAddresses });
  for await (const chunk of chunks) reader.push(chunk);
  return reader.end();
}

/** What `start` of the agent writes in its default mode: samples, with their sources. */
export async function readAgentFile(
  chunks: Chunks,
  name: string,
  context: ReadContext,
): Promise<Profile> {
  const { profile, withFindings, about, sources, symbols } = await readSamples(
    chunks,
    name,
    context,
  );
  const named = await context.nameFrames(nameFromTexts(profile, sources, name), symbols);
  return describeProfile(withFindings(named), about, name);
}

/** The samples say what the manifest leaves out. And only the sampler knows why it has ended. */
function bothDescriptions(manifest: Description, samples: Description): Description {
  const stated = Object.entries(manifest).filter(([, value]) => value !== undefined);
  const stoppedBy = samples.stoppedBy ?? manifest.stoppedBy;
  return { ...samples, ...Object.fromEntries(stated), stoppedBy };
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
  let described: Profile;
  if (hasSamples(manifest.engine)) {
    const { profile, withFindings, about, symbols } = await readSamples(data, name, context);
    described = describeProfile(
      withFindings(await nameFrames(profile, symbols)),
      bothDescriptions(manifest, about),
      name,
    );
  } else if (manifest.engine === 'heap') {
    described = await (await import('./read-snapshot')).readSnapshot(data, name, context, manifest);
  } else {
    const collected = manifest.collected || context.collected;
    const profile = await readDump(data, { ...context, name, collected }, nameFrames);
    // A recording of 0.1.0, which notes no memory, keeps the totals that it was stored with.
    described = describeProfile(
      manifest.memory ? withoutOwnSites(profile) : profile,
      manifest,
      name,
    );
  }
  return { ...described, warnings: [...warnings, ...described.warnings] };
}
