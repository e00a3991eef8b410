import type { Warning } from '@ljprof/base';
import { type AggregateOptions, DumpAggregator, DumpDecoder } from '@ljprof/dump';
import { addDumpInfo, type DumpInfo, type Profile, ProfileMerger } from '@ljprof/profile';
import type { Chunks } from './bytes/chunks';
import type { Namer } from './input/context';
import { warningsOfSum } from './many/short-recordings';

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
  nameFrames: Namer,
): Promise<Profile> {
  const aggregator = new DumpAggregator(options);
  const decoder = new DumpDecoder(aggregator, options.name);
  let first: Profile | undefined;
  let merger: ProfileMerger | undefined;

  async function collectFinished(): Promise<void> {
    for (const recorded of aggregator.takeFinished()) {
      const named = await nameFrames(recorded.profile, recorded.symbols);
      if (first) (merger ??= new ProfileMerger(first)).add(named);
      first ??= named;
    }
  }

  for await (const chunk of chunks) {
    decoder.push(chunk);
    await collectFinished();
  }
  decoder.end();
  await collectFinished();

  const profile = merger?.finish() ?? (first as Profile);
  const warnings: Warning[] = [
    ...aggregator.warnings,
    ...(merger ? warningsOfSum(profile) : profile.warnings),
  ];
  const info = addDumpInfo(profile.dumps);
  if (profile.rows.stack.length === 0) warnings.push(emptyWarning(info));
  const complete = info.complete && aggregator.warnings.length === 0;
  return {
    ...profile,
    dumps: [{ ...info, complete }],
    inputs: [{ name: options.name, format: 'dump', complete }],
    warnings,
  };
}
