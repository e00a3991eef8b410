import type { Profile } from '@ljprof/profile';
import { chunksOf, readInput } from '@ljprof/read';
import { nameFromTexts } from '@ljprof/symbolizer';
import { nameProfile } from '../naming/name-profile';
import { keptText, type TouchedSource } from '../record/running-sources';
import type { SourceOptions } from '../record/scrub-data';
import { samplesOf } from '../record/stretches';
import type { RawWindow } from './follow-server';

export interface ReadWindow {
  readonly samples: Uint8Array;
  /** By `Frame.file`, as the profile's own `sources` are. */
  readonly touched: ReadonlyMap<string, TouchedSource>;
  readonly profile: Profile;
}

/** `name` is what the profile calls its input, and `instance` its server. */
export async function readWindow(
  { stretch, sources, requests }: RawWindow,
  { name, instance }: { readonly name: string; readonly instance: string },
  options: SourceOptions,
): Promise<ReadWindow> {
  const escaped = Buffer.from(instance).toString('hex').toUpperCase().replace(/../g, '%$&');
  const samples = samplesOf([{ ...stretch, heading: [...stretch.heading, `instance ${escaped}`] }]);
  let touched = new Map<string, TouchedSource>();
  sources.take(stretch);
  const profile = await readInput(
    { name, chunks: chunksOf([samples]) },
    {
      async nameFrames(plain, symbols) {
        if (options.sources !== false) touched = await sources.touchedBy(plain);
        const texts = Array.from(
          touched,
          ([file, each]) => [file, keptText(each, options)] as const,
        );
        const named = nameFromTexts(plain, new Map(texts.filter(([, text]) => text !== '')), name);
        return nameProfile(named, symbols, {});
      },
    },
  );
  const inputs = profile.inputs?.map((input) => ({ ...input, requests }));
  return { samples, touched, profile: { ...profile, inputs } };
}
