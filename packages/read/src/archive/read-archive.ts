import { LjprofError } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import type { Chunks } from '../bytes/chunks';
import type { ReadContext } from '../input/context';
import type { StoredInput } from '../input/input';
import { combine } from '../many/combine';
import { Gathering } from '../many/gathering';
import { readOpenRecording } from '../recording/read-recording';
import { entriesOf } from './entries';
import { TarReader } from './tar';

/** Sums the files and the unpacked recordings of a tar archive, as those of a folder are summed. */
export async function readArchive(
  bytes: Chunks,
  source: string,
  context: ReadContext,
  readMember: (member: StoredInput) => Promise<Profile>,
): Promise<Profile> {
  const archive = new TarReader(bytes, source);
  const gathering = new Gathering(context);
  let count = 0;
  for await (const { name, chunks, recording } of entriesOf(archive, source)) {
    const read = (): Promise<Profile> =>
      recording
        ? readOpenRecording(recording.open(chunks), name, context)
        : readMember({ name, chunks });
    if ((await gathering.add(count++, name, read)).failure?.isFatal) break;
  }
  if (count === 0) {
    const [loss] = archive.warnings;
    if (!loss) throw new LjprofError('empty', 'this archive has no files', { source });
    throw new LjprofError(loss.code as 'cut' | 'damaged', loss.message, loss);
  }
  const profile = combine([gathering.finish()]);
  return { ...profile, warnings: [...archive.warnings, ...profile.warnings] };
}
