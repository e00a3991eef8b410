import type { Profile } from '@ljprof/profile';
import { parseAddress } from '@ljprof/remote';
import { writeRecording } from '../output/to-file';
import { readProfile } from '../reading/read-profile';
import { checkRecordOptions, type RecordOptions } from './options';

/**
 * Records a running Tarantool. The address is a socket's path, `unix/:PATH`, `HOST:PORT` or `PORT`,
 * with an optional `USER@` or `USER:PASSWORD@` before it. Nothing stays on the server afterwards.
 */
export async function recordProfile(
  address: string,
  options: RecordOptions = {},
): Promise<Profile> {
  checkRecordOptions(options);
  const { recordServer } = await import('./record-server');
  const { output } = options;
  return recordServer(parseAddress(address), options, async (archive, warnings) => {
    if (output !== undefined) await writeRecording(archive, output);
    const profile = await readProfile(output ?? archive);
    return { ...profile, warnings: [...warnings, ...profile.warnings] };
  });
}
