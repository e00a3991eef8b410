import type { Profile } from '@ljprof/profile';
import { parseAddress } from '@ljprof/remote';
import { readProfile } from '../reading/read-profile';
import { checkRecordOptions, type ProcessTarget, type RecordOptions } from './options';
import { saveRecording } from './save';

/**
 * Records a running Tarantool by its address, a process of this machine by its id, or a command from its start
 * to its end. An address is a socket's path, `unix/:PATH`, `HOST:PORT` or `PORT`, with an optional `USER@` or
 * `USER:PASSWORD@` before it. Nothing stays on the server afterwards.
 */
export async function recordProfile(
  target: string | ProcessTarget,
  options: RecordOptions = {},
): Promise<Profile> {
  const chosen = typeof target === 'string' ? parseAddress(target) : target;
  checkRecordOptions(options, chosen);
  const { recordTarget } = await import('./record');
  const { output } = options;
  return recordTarget(chosen, options, async (archive, warnings) => {
    const saved = output === undefined ? undefined : await saveRecording(archive, output);
    const profile = await readProfile(saved?.path ?? archive());
    return { ...profile, warnings: [...warnings, ...(saved?.warnings ?? []), ...profile.warnings] };
  });
}
