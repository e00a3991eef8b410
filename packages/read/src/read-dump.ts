import type { Warning } from '@ljprof/base';
import {
  type AggregateOptions,
  DumpAggregator,
  DumpDecoder,
  type RecordedProfile,
} from '@ljprof/dump';
import { addDumpInfo, type DumpInfo, type Profile, ProfileMerger } from '@ljprof/profile';
import type { Chunks } from './bytes/chunks';

function emptyWarning({ kind, name }: DumpInfo): Warning {
  const message =
    kind === 'sysprof'
      ? 'the dump has no samples: the process was idle, or was recorded too briefly'
      : 'the dump has no allocations';
  return { code: 'empty', message, source: name };
}

/**
 * Aggregates a dump. Each of its recordings is named by its own symbols, as soon as it ends, and
 * several are merged as the dumps of several processes are.
 */
export async function readDump(
  chunks: Chunks,
  options: AggregateOptions,
  name: (recorded: RecordedProfile) => Promise<Profile>,
): Promise<Profile> {
  const aggregator = new DumpAggregator(options);
  const decoder = new DumpDecoder(aggregator, options.name);
  let first: Profile | undefined;
  let merger: ProfileMerger | undefined;
  let hasShortRecording = false;

  async function collectFinished(): Promise<void> {
    for (const recorded of aggregator.takeFinished()) {
      const named = await name(recorded);
      if (first) (merger ??= new ProfileMerger(first)).add(named);
      first ??= named;
      hasShortRecording ||= named.heap?.leaks.conclusive === false;
    }
  }

  for await (const chunk of chunks) {
    decoder.push(chunk);
    await collectFinished();
  }
  decoder.end();
  await collectFinished();

  const profile = merger?.finish() ?? (first as Profile);
  const warnings: Warning[] = [...aggregator.warnings, ...profile.warnings];
  const info = addDumpInfo(profile.dumps);
  if (merger && hasShortRecording) {
    const message =
      'a recording in it is too short to tell a leak from garbage, and is left out of survived_space';
    warnings.push({ code: 'inconclusive', message, source: options.name });
  }
  if (profile.rows.stack.length === 0) warnings.push(emptyWarning(info));
  return {
    ...profile,
    dumps: [{ ...info, complete: info.complete && aggregator.warnings.length === 0 }],
    warnings,
  };
}
