import { LjprofError, printable } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import type { Chunks } from '../bytes/chunks';
import type { InputContext } from '../input/context';
import type { StoredInput } from '../input/input';
import { combine } from '../many/combine';
import { Gathering } from '../many/gathering';
import { type Member, TarReader } from './tar';

/** As in a folder, hidden files are leftovers: macOS adds one for each file. */
function isInput({ type, name }: Member): boolean {
  return type === 'file' && !/(?:^|\/)\.[^/]*$/.test(name);
}

/** Sums the files of a tar archive, as those of a folder are summed. */
export async function readArchive(
  chunks: Chunks,
  source: string,
  context: InputContext,
  readMember: (member: StoredInput) => Promise<Profile>,
): Promise<Profile> {
  const archive = new TarReader(chunks, source);
  const gathering = new Gathering(context);
  let count = 0;
  for await (const member of archive.members()) {
    if (!isInput(member)) continue;
    const name = `${source}/${printable(member.name.replace(/^\.?\//, ''))}`;
    const read = (): Promise<Profile> => readMember({ name, chunks: member.chunks });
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
